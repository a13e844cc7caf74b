// A cubin's .debug_frame. libdw cannot read it: its register numbers have a class in their top byte.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "gpucore/basics.hpp"

namespace gpucore {

inline constexpr unsigned general_register_count = 256;

/// Where a function keeps the value that one of its caller's registers had.
struct RegisterRule {
  enum class Kind : std::uint8_t { lost, same, saved, moved };

  Kind kind = Kind::lost;
  std::int32_t operand = 0;  ///< The offset from the frame address if saved; the other register if moved.
};

/// How to get from a frame to its caller's, at one PC. No other kind of register holds a variable across a call.
struct UnwindRow {
  unsigned base_register = 0;  ///< This register plus the offset is the frame address, and the caller's stack pointer.
  std::int64_t base_offset = 0;
  std::array<RegisterRule, general_register_count> rules;
};

/// Both members throw a corrupt Error.
class CallFrames {
 public:
  /// The bytes must outlive this.
  explicit CallFrames(Bytes section);

  /// Unset if no entry covers the PC.
  std::optional<UnwindRow> row_at(Address pc) const;

 private:
  struct Entry {
    Address start = 0;
    std::uint64_t size = 0;
    std::uint64_t common_part = 0;  ///< The offset of its CIE.
    Bytes instructions;
  };

  Bytes section_;
  std::vector<Entry> entries_;
};

}  // namespace gpucore
