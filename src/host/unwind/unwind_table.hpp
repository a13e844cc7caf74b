// Steps from a frame to its caller by call frame information.
#pragma once

#include "host/unwind/native_frame.hpp"

struct Dwarf_Frame_s;

namespace gpucore::host {

/// The rules in force at one address.
class UnwindRules {
 public:
  /// Nothing if the module is not at hand, or its tables do not cover the address.
  static std::optional<UnwindRules> at(const ProcessImage& image, Address address);

  /// The code through which a signal handler returns.
  bool is_signal_trampoline() const;

  /// Whether the thread started here.
  bool is_outermost() const;

  /// Nothing if a register or memory that the rules need is lost. Fills in the frame's own address as well.
  std::optional<NativeFrame> caller_of(NativeFrame& frame) const;

 private:
  UnwindRules(const ProcessImage& image, Dwarf_Frame_s* rules);

  std::optional<std::uint64_t> restore(unsigned number, const NativeFrame& frame) const;
  void recover_stack_pointer(NativeFrame& frame) const;

  const ProcessImage* image_;
  std::unique_ptr<Dwarf_Frame_s, void (*)(void*)> rules_;
};

}  // namespace gpucore::host
