// The calling thread's open NVTX ranges.
#pragma once

#include <string_view>

namespace gpucore::recorder {

/// Returns their names, outermost first and separated by '\n', truncated to `max_range_length`.
std::string_view get_nvtx_ranges();

}  // namespace gpucore::recorder
