// Reads a loaded module's .eh_frame. The system's unwinders do that for every frame of every stack, which takes longer
// than a launch; the recorder does it once for each return address, and caches the rule.
#pragma once

#include <cstddef>
#include <cstdint>

namespace gpucore::recorder {

/// How the canonical frame address (CFA), which is the caller's stack pointer, is computed.
enum class FrameBase : std::uint8_t {
  none,                    ///< The frame is the outermost, or its rule is not supported.
  stack_pointer,           ///< CFA = SP + cfa_offset
  frame_pointer,           ///< CFA = FP + cfa_offset
  indirect_frame_pointer,  ///< CFA = *(FP + cfa_offset), and the caller's FP is *FP: GCC's realigned frame.
};

struct UnwindRule {
  std::int32_t cfa_offset : 30;
  FrameBase base : 2;
  /// The slots of the caller's registers, relative to the CFA. `frame_pointer_offset` is 0 if FP is unchanged.
  std::int16_t return_address_offset, frame_pointer_offset;
};

/// Returns the rule at `address`, given the module's PT_GNU_EH_FRAME segment.
UnwindRule find_unwind_rule(const std::byte* eh_frame_header, std::uintptr_t address);

}  // namespace gpucore::recorder
