#include "replay/loop_model.hpp"

#include <algorithm>

#include "replay/base_pointer.hpp"

namespace gpucore::sass {
namespace {

constexpr std::size_t max_latch_count = 4;
constexpr std::size_t max_body_length = 4096;
constexpr unsigned max_nesting_depth = 4;

/// The number of definitions that are visited to classify one register.
constexpr unsigned max_visit_count = 256;

/// Calls `visit` with each general and uniform register of `set`.
void for_each_register(const RegisterSet& set, auto visit) {
  for (const auto& [kind, file] : {std::pair(OperandKind::general_register, &set.general),
                                   std::pair(OperandKind::uniform_register, &set.uniform)}) {
    for (std::size_t i = file->_Find_first(); i < zero_register; i = file->_Find_next(i)) {
      visit(Operand{kind, static_cast<std::uint8_t>(i)});
    }
  }
}

/// Empty if the register is unknown and has not been read.
Term find_register_term(const SymbolicExecutor& executor, const Operand& operand) {
  const RegisterTerms& terms = executor.get_registers();
  return (operand.kind == OperandKind::general_register ? terms.general : terms.uniform).at(operand.number);
}

/// Whether `initial` is added into `word`, whichever way each select goes.
// NOLINTNEXTLINE(misc-no-recursion): limited by `visits_left`.
bool has_addend(const ConstraintSystem& system, VariableWord word, VariableId initial, unsigned& visits_left) {
  if (word.id == initial) return !word.is_high;
  if (word.id < initial || visits_left == 0) return false;
  --visits_left;
  const bool is_select = system.get_definition(word.id).relation == Relation::select;
  for (const VariableWord addend : find_addends(system, word)) {
    if (has_addend(system, addend, initial, visits_left) != is_select) return !is_select;
  }
  return is_select;
}

/// A 32-bit value as `constant` plus the sum of `variables`.
struct LinearSum {
  std::uint32_t constant = 0;
  std::vector<VariableId> variables;
};

std::optional<LinearSum> flatten_sum(const ConstraintSystem& system, VariableId root) {
  LinearSum sum;
  std::vector<VariableId> pending{root};
  for (unsigned visit_count = 0; !pending.empty(); ++visit_count) {
    if (visit_count == max_visit_count) return std::nullopt;
    const VariableId id = pending.back();
    pending.pop_back();
    const auto [relation, a, b, c] = system.get_definition(id);
    if (const auto value = system.get_bits()[id].get_constant()) {
      sum.constant += static_cast<std::uint32_t>(*value);
    } else if (relation == Relation::sum) {
      pending.insert(pending.end(), {a, b});
    } else if ((relation == Relation::bit_and && static_cast<std::uint32_t>(~system.get_bits()[b].ones) == 0) ||
               (relation == Relation::bit_or &&
                static_cast<std::uint32_t>(system.get_bits()[b].get_max_value()) == 0)) {
      pending.push_back(a);
    } else {
      sum.variables.push_back(id);
    }
  }
  return sum;
}

/// `executor` has executed one iteration, at whose start `variable` held `initial`.
std::optional<Recurrence> classify_register(const SymbolicExecutor& executor, const Effects& loop,
                                            const Operand& variable, Term initial) {
  const Term next = find_register_term(executor, variable);
  unsigned visits_left = max_visit_count;
  if (!next || !has_addend(executor.get_system(), {next.id, false}, initial.id, visits_left)) return std::nullopt;
  Recurrence recurrence{variable};
  std::optional<LinearSum> sum = flatten_sum(executor.get_system(), next.id);
  if (!sum || std::erase(sum->variables, initial.id) != 1 || sum->variables.size() > 1) return recurrence;
  if (!sum->variables.empty()) {
    RegisterSet invariants = loop.read;
    invariants -= loop.written;
    for_each_register(invariants, [&](const Operand& invariant) {
      if (find_register_term(executor, invariant).id == sum->variables.front()) recurrence.step_register = invariant;
    });
    if (!recurrence.step_register) return recurrence;
  }
  recurrence.step = sum->constant;
  return recurrence;
}

}  // namespace

// NOLINTBEGIN(misc-no-recursion): limited by max_nesting_depth.
std::vector<Recurrence> LoopModel::analyze_iteration(const DominatorTree& tree, const DominatorChain& body) {
  const ControlFlowGraph& graph = tree.get_graph();
  const Effects& loop = tree.get_gap(body.front().node).effects;
  SymbolicExecutor executor(graph.get_program());
  std::vector<std::pair<Operand, Term>> initial_values;
  for_each_register(loop.written, [&](const Operand& variable) {
    if (loop.read.overlaps(variable)) initial_values.emplace_back(variable, executor.read_operand(variable));
  });
  // The first and the last step are the header.
  for (std::size_t i = 0; i + 1 < body.size(); ++i) {
    if (i > 0 && body[i].gap != nullptr) apply_gap(body[i], default_iteration_bits, executor);
    if (graph[body[i].node].is_opaque_call) {
      executor.clobber_registers(graph.get_effects(body[i].node).written);
    } else {
      executor.execute_instruction(graph.get_instruction(body[i].node));
    }
  }
  std::vector<Recurrence> recurrences;
  for (const auto& [variable, initial] : initial_values) {
    if (const auto recurrence = classify_register(executor, loop, variable, initial))
      recurrences.push_back(*recurrence);
  }
  return recurrences;
}

const std::optional<std::vector<Recurrence>>& LoopModel::get_recurrences(const DominatorTree& tree, NodeId header) {
  const auto [entry, is_new] = recurrences_.try_emplace({&tree, header});
  std::optional<std::vector<Recurrence>>& result = entry->second;
  if (!is_new || !tree.get_gap(header).is_loop || nesting_depth_ == max_nesting_depth ||
      tree.get_graph().get_predecessors(header).size() > max_latch_count + 1) {
    return result;
  }
  // The entry edge's chain is the header alone, and that of a back edge starts with the header.
  std::vector<DominatorChain> bodies = tree.make_incoming_chains(header);
  const auto is_iteration = [&](const DominatorChain& chain) {
    return chain.front().node == header && chain.size() <= max_body_length;
  };
  if (std::erase_if(bodies, [](const DominatorChain& chain) { return chain.size() == 1; }) != 1 ||
      !std::ranges::all_of(bodies, is_iteration)) {
    return result;
  }
  ++nesting_depth_;
  for (const DominatorChain& body : bodies) {
    std::vector<Recurrence> recurrences = analyze_iteration(tree, body);
    if (result) {
      std::erase_if(recurrences,
                    [&](const Recurrence& recurrence) { return std::ranges::count(*result, recurrence) == 0; });
    }
    result = std::move(recurrences);
  }
  --nesting_depth_;
  return result;
}

void LoopModel::apply_gap(const Step& step, unsigned iteration_bits, SymbolicExecutor& executor) {
  const RegisterSet& written = step.gap->get_gap(step.node).effects.written;
  const std::optional<std::vector<Recurrence>>& recurrences = get_recurrences(*step.gap, step.node);
  if (!recurrences) return executor.clobber_registers(written);

  const Term iteration_count = executor.make_unknown(iteration_bits);
  const Term is_first_iteration = apply_relation(Relation::equal, iteration_count, 0);
  std::vector<std::pair<Operand, Term>> values;
  for_each_register(written, [&](const Operand& variable) {
    const Term initial = find_register_term(executor, variable);
    if (!initial) return;
    const auto recurrence = std::ranges::find(*recurrences, variable, &Recurrence::variable);
    if (recurrence != recurrences->end() && recurrence->step) {
      const Term stride = executor.read_operand(recurrence->step_register) + *recurrence->step;
      values.emplace_back(variable, extract_low_word(initial + iteration_count * stride));
      return;
    }
    Term value = executor.make_unknown(word_bits);
    if (recurrence != recurrences->end()) value = extract_low_word(initial + value);
    // Lanes that iterate more often than this one may write a uniform register.
    if (variable.kind == OperandKind::general_register) {
      value = initial.system->add_definition({Relation::phi, is_first_iteration.id, initial.id, value.id});
    }
    values.emplace_back(variable, value);
  });
  executor.clobber_registers(written);
  for (const auto& [variable, value] : values) executor.assign_register(variable, value);
}
// NOLINTEND(misc-no-recursion)

}  // namespace gpucore::sass
