// Merges consecutive numbers or coordinates into ranges.
#pragma once

#include <string>
#include <vector>

#include "gpucore/queries.hpp"

namespace gpucore {

/// Each overload sorts its input and removes duplicates.
NumberRanges make_ranges(std::vector<std::int64_t> numbers);

/// Consecutive in the linear order of a grid or block of `size`.
CoordinateRanges make_ranges(std::vector<Dim3> coordinates, Dim3 size);

NumberRanges make_ranges(LaneMask lanes);

/// "0-4, 7". A long list is truncated, and ends with the number of omitted ranges.
std::string format_ranges(const NumberRanges& ranges);

/// "(0,0,0)-(36,0,0), (38,0,0)"
std::string format_ranges(const CoordinateRanges& ranges);

}  // namespace gpucore
