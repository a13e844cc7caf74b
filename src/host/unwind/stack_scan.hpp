// Looks up a stack for the next frame, where neither unwind tables nor the frame pointer lead on.
//
// A stack is littered with the return addresses of calls that have finished. So a word counts only if the frames that
// would follow from it hold together, and where its code is at hand, only if its call can lead into the code that could
// not be unwound. The frames of that code itself are passed over, unless they keep frame records.
#pragma once

#include "host/unwind/native_frame.hpp"

namespace gpucore::host {

/// Tries the words from the frame's own up to, but not including, `limit`.
std::optional<NativeFrame> scan_for_caller(const ProcessImage& image, const NativeFrame& frame, Address limit);

/// A caller below `limit` whose code proves that it called into the frame's own module. Code without frame pointers
/// leaves that of an outer frame in place, and a step by it would pass over such a caller.
std::optional<NativeFrame> scan_for_passed_caller(const ProcessImage& image, const NativeFrame& frame, Address limit);

}  // namespace gpucore::host
