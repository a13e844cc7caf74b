// Which steps of an execution path need constraints.
#pragma once

#include <vector>

#include "sass/cfg/dominator_tree.hpp"

namespace gpucore::sass {

struct ExecutionPath;

/// What a step's results can reach.
enum class StepRole : std::uint8_t {
  /// No register at the target or at the stop, no branch and no store, or those only through instructions that are not
  /// modelled. No fact constrains such a result, so leaving it out loses no known bit.
  dead,
  identity,  ///< It changes nothing.
  live,
  operand,  ///< It is the target, or the target's operands may depend on it.
};

/// By step. The stop, which is not executed, is dead unless it is the target.
std::vector<StepRole> slice_path(const ControlFlowGraph& graph, const ExecutionPath& path);

}  // namespace gpucore::sass
