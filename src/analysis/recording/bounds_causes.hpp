// Ranks the root causes of an access outside the recorded buffer that its base pointer is in.
#pragma once

#include "analysis/recording/buffer_rule.hpp"

namespace gpucore {

struct BoundsCauses {
  std::vector<RootCause> root_causes;
  std::vector<Diagnostic> evidence;
};

/// `address` is outside `buffer`. Unset if the dump's own explanation, of an index that wrapped, is the best.
std::optional<BoundsCauses> rank_bounds_causes(const trace::Recording& recording, const trace::Execution& execution,
                                               const AccessFacts& access, const trace::Lifetime& buffer,
                                               Address address);

}  // namespace gpucore
