// Relates the registers at a loop's header to their values on entry, through the unknown number of iterations.
#pragma once

#include <map>

#include "replay/symbolic_executor.hpp"
#include "sass/cfg/dominator_tree.hpp"

namespace gpucore::sass {

/// The assumed maximum width of a loop's iteration count.
inline constexpr unsigned default_iteration_bits = 32;

/// How one iteration changes a register.
struct Recurrence {
  Operand variable;

  /// If set, each iteration adds this and `step_register`. Otherwise it adds varying amounts.
  std::optional<std::uint32_t> step;
  Operand step_register;  ///< Loop-invariant, or absent.

  bool operator==(const Recurrence&) const = default;
};

/// Analyses each loop once.
class LoopModel {
 public:
  /// Applies the gap before `step` to `executor`. For a natural loop, it introduces an iteration count of
  /// `iteration_bits` bits: induction variables are linear in it, and other registers are unchanged if it is 0.
  void apply_gap(const Step& step, unsigned iteration_bits, SymbolicExecutor& executor);

  /// The registers to which every iteration only adds. Unset unless `header` heads a loop that has one entry edge.
  const std::optional<std::vector<Recurrence>>& get_recurrences(const DominatorTree& tree, NodeId header);

 private:
  std::vector<Recurrence> analyze_iteration(const DominatorTree& tree, const DominatorChain& body);

  std::map<std::pair<const DominatorTree*, NodeId>, std::optional<std::vector<Recurrence>>> recurrences_;
  unsigned nesting_depth_ = 0;
};

}  // namespace gpucore::sass
