// The steps from a frame to its caller that need no search.
#pragma once

#include "host/unwind/native_frame.hpp"

namespace gpucore::host {

/// Whether a frame record could lie at `place`, on the same stack as `floor` and not below it.
bool is_on_stack(const Core& core, Address place, Address floor);

/// Whether a call could return there: it is code, and unless that is not at hand, it follows a call.
bool is_return_address(const ProcessImage& image, Address address);

/// The caller whose return address is stored at `slot`. Only its stack and frame pointers can be known.
NativeFrame caller_at_slot(const ProcessImage& image, Address slot, std::optional<Address> frame_pointer,
                           FrameOrigin origin);

/// Nothing unless the frame pointer leads to a sound frame record.
std::optional<NativeFrame> caller_by_frame_pointer(const ProcessImage& image, const NativeFrame& frame);

struct Step {
  std::optional<NativeFrame> caller;
  bool is_outermost = false;
};

/// By call frame information alone. Fills in the frame's address.
Step step_by_unwind_table(const ProcessImage& image, NativeFrame& frame);

}  // namespace gpucore::host
