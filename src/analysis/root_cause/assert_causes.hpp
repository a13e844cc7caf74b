// The root cause that an assert's own expression states.
#pragma once

#include <string_view>
#include <vector>

#include "gpucore/report.hpp"

namespace gpucore {

/// `invalid_index` if `expression` is a bounds check of an index, and otherwise nothing.
std::vector<RootCause> find_assert_root_causes(std::string_view expression);

}  // namespace gpucore
