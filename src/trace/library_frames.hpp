// Tells the user's Python frames from those of libraries and of the code that libraries generate.
#pragma once

#include <vector>

#include "gpucore/report.hpp"

namespace gpucore::trace {

/// Sets `is_library` where a frame's path alone does not show it. `frames` is one stack, innermost first.
void mark_library_frames(std::vector<Frame>& frames);

}  // namespace gpucore::trace
