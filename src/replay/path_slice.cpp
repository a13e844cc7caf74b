#include "replay/path_slice.hpp"

#include "replay/path_model.hpp"

namespace gpucore::sass {

std::vector<StepRole> slice_path(const ControlFlowGraph& graph, const ExecutionPath& path) {
  std::vector<StepRole> roles(path.steps.size(), StepRole::dead);
  const RegisterSet all_registers = make_full_register_set();
  RegisterSet live = all_registers;
  RegisterSet operand_inputs;  // also through instructions that are not modelled
  for (std::size_t i = path.steps.size(); i-- > 0;) {
    const Step& step = path.steps[i];
    if (i == path.target_step) {
      roles[i] = StepRole::operand;
      live = all_registers;
      operand_inputs = graph.get_program().get_effects(graph[step.node].pc).read;
    } else if (i + 1 < path.steps.size()) {
      const Effects& effects = graph.get_effects(step.node);
      const bool is_control = graph[step.node].operation != Operation::other || effects.reconverges;
      if (effects.is_identity) {
        roles[i] = StepRole::identity;
      } else if (is_control || effects.clobbers_memory || effects.writes_any(live)) {
        const bool feeds_operand = effects.writes_any(operand_inputs);
        roles[i] = feeds_operand ? StepRole::operand : StepRole::live;
        if (!effects.is_guarded) live -= effects.written;
        if (feeds_operand && !effects.is_guarded) operand_inputs -= effects.written;
        if (feeds_operand) operand_inputs |= effects.read;
        if (feeds_operand || effects.is_modelled) live |= effects.read;
        if (effects.is_guarded) live.predicates |= effects.read.predicates;
        if (effects.is_guarded) live.uniform_predicates |= effects.read.uniform_predicates;
      }
    }
    if (step.gap == nullptr) continue;
    const Gap& gap = step.gap->get_gap(step.node);
    if (path.models_loops && gap.is_loop) {
      // The initial values of induction variables stay live, and their steps are among the loop's invariants.
      RegisterSet invariants = gap.effects.read;
      invariants -= gap.effects.written;
      live |= invariants;
    } else {
      live -= gap.effects.written;
      operand_inputs -= gap.effects.written;
    }
  }
  return roles;
}

}  // namespace gpucore::sass
