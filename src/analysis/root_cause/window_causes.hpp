// The root causes of a misaligned access, and of one outside shared, local or constant memory.
#pragma once

#include "analysis/attribution/access_context.hpp"
#include "analysis/root_cause/explanation.hpp"

namespace gpucore {

/// `lane.address` is known. Returns nothing for an aligned access to global memory.
std::optional<Explanation> explain_window_access(const AccessContext& context, const LaneAccess& lane);

/// "__shared__"
Diagnostic describe_space(AddressSpace space);

}  // namespace gpucore
