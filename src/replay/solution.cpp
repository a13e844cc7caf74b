#include "replay/solution.hpp"

#include <algorithm>

#include "replay/inference.hpp"

namespace gpucore::sass {
namespace {

constexpr std::size_t min_undo_log_size = 256;

}  // namespace

Solution::Solution(const ConstraintSystem& system)
    : system_(&system), bits_(system.get_bits().begin(), system.get_bits().end()), pending_(system) {}

[[gnu::noinline]] void Solution::grow_undo_log() {
  undo_capacity_ = std::max(min_undo_log_size, 2 * undo_capacity_);
  undo_log_.resize(undo_capacity_);
}

inline void Solution::visit_definition(VariableId id) {
  const auto [relation, a, b, c] = system_->get_definition(id);
  const KnownBits result = evaluate_relation(relation, bits_[a], bits_[b], bits_[c]);
  if (bits_[id].contradicts(result)) {
    is_consistent_ = false;
    return;
  }
  if ((result.mask & ~bits_[id].mask) != 0) {
    refine_variable(id, result);
    pending_.add_users(id);
  }
  // A result that follows from the operands says nothing new about them.
  if (bits_[id].mask == result.mask) return;
  add_constraint(a, infer_operand(relation, OperandSlot::a, bits_[id], bits_[a], bits_[b], bits_[c]));
  add_constraint(b, infer_operand(relation, OperandSlot::b, bits_[id], bits_[a], bits_[b], bits_[c]));
  if (is_ternary(relation))
    add_constraint(c, infer_operand(relation, OperandSlot::c, bits_[id], bits_[a], bits_[b], bits_[c]));
}

bool Solution::propagate_constraints() {
  for (unsigned sweep = 0; is_consistent_ && sweep < max_sweep_count; ++sweep) {
    const std::size_t change_count = change_count_;
    for (const auto& [a, b] : equalities_) {
      add_constraint(a, bits_[b]);
      add_constraint(b, bits_[a]);
    }
    pending_.sweep(sweep, [&](VariableId id) {
      visit_definition(id);
      return is_consistent_;
    });
    if (change_count_ == change_count) break;
  }
  return is_consistent_;
}

void Solution::restore_checkpoint(Checkpoint checkpoint) {
  for (std::size_t i = change_count_; i-- > checkpoint.change_count;) bits_[undo_log_[i].first] = undo_log_[i].second;
  change_count_ = std::min(change_count_, checkpoint.change_count);
  equalities_.resize(checkpoint.equality_count);
  pending_.clear();
  is_consistent_ = checkpoint.is_consistent;
}

}  // namespace gpucore::sass
