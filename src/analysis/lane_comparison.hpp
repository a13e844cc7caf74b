// Compares a variable across the lanes of a warp.
#pragma once

#include <vector>

#include "gpucore/frame.hpp"

namespace gpucore {

/// Removes each value of `variables` that differs in `other_lane`.
void keep_common_values(std::vector<Variable>& variables, const std::vector<Variable>& other_lane);

/// Sets `other_lanes` on each number that lies far outside what the other lanes hold. One that merely counts the lanes,
/// such as an index, is not marked.
void mark_outliers(std::vector<Variable>& variables, const std::vector<const std::vector<Variable>*>& other_lanes);

}  // namespace gpucore
