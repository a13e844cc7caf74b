// One machine frame of a CPU thread, and the values that can be read through it.
#pragma once

#include "gpucore/frame.hpp"
#include "host/process_image.hpp"
#include "values/target.hpp"

namespace gpucore::host {

struct NativeFrame {
  Address pc = 0;
  FrameOrigin origin = FrameOrigin::program_counter;
  bool pc_is_return_address = true;  ///< False in the innermost frame, and in one that a signal interrupted.
  Registers registers;
  Address stack_floor = 0;               ///< The stack pointer, or where that is lost, the lowest that it can be.
  std::optional<Address> frame_address;  ///< The canonical one. Only call frame information gives it.

  /// Inside the instruction that the frame is at. A return address may lie in the next line, or the next function.
  Address code_address() const { return pc_is_return_address ? pc - 1 : pc; }
};

class FrameTarget final : public Target {
 public:
  FrameTarget(const ProcessImage& image, const NativeFrame& frame, bool shows_text = false)
      : image_(image), frame_(frame), shows_text_(shows_text) {}

  MemoryStatus read(SpaceAddress place, MutableBytes out) const override;
  Reading read_register(std::uint64_t number, std::uint64_t size) const override;
  std::optional<Address> frame_address() const override { return frame_.frame_address; }
  Address load_bias() const override;
  bool shows_text() const override { return shows_text_; }

 private:
  const ProcessImage& image_;
  const NativeFrame& frame_;
  bool shows_text_;
};

}  // namespace gpucore::host
