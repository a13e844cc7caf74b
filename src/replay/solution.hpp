// The known-bits solver: propagates facts forwards and backwards through the definitions of a ConstraintSystem.
#pragma once

#include <vector>

#include "replay/worklist.hpp"

namespace gpucore::sass {

/// What a set of facts implies for every variable. Work is proportional to the number of variables that change.
class Solution {
 public:
  /// The state of a Solution after propagate_constraints().
  struct Checkpoint {
    std::size_t change_count = 0;
    std::size_t equality_count = 0;
    bool is_consistent = true;
  };

  /// `system` must not grow while this exists.
  explicit Solution(const ConstraintSystem& system);

  KnownBits operator[](VariableId id) const { return bits_[id]; }
  KnownBits operator[](Term term) const { return bits_[term.id]; }

  const std::vector<KnownBits>& get_bits() const { return bits_; }

  /// False once two facts have contradicted each other.
  bool is_consistent() const { return is_consistent_; }

  void add_constraint(VariableId id, KnownBits bits) {
    if (bits_[id].contradicts(bits)) {
      is_consistent_ = false;
    } else if ((bits.mask & ~bits_[id].mask) != 0) {
      refine_variable(id, bits);
      pending_.add_neighbours(id);
    }
  }

  void add_constraint(Term term, std::uint64_t value) { add_constraint(term.id, KnownBits::make_constant(value)); }
  void add_equality(VariableId a, VariableId b) { equalities_.emplace_back(a, b); }

  /// For replacing the bits with those of another fixed point. restore_checkpoint() does not retract such a change.
  std::span<KnownBits> get_mutable_bits() { return bits_; }

  /// Iterates to a fixed point. Returns is_consistent().
  bool propagate_constraints();

  Checkpoint make_checkpoint() const { return {change_count_, equalities_.size(), is_consistent_}; }

  /// Retracts all that was added or inferred since `checkpoint`.
  void restore_checkpoint(Checkpoint checkpoint);

 private:
  void refine_variable(VariableId id, KnownBits bits) {
    if (change_count_ == undo_capacity_) grow_undo_log();
    const KnownBits previous = bits_[id];
    undo_log_[change_count_++] = {id, previous};
    bits_[id] = {previous.mask | bits.mask, previous.ones | bits.ones};
  }

  void grow_undo_log();
  void visit_definition(VariableId id);

  const ConstraintSystem* system_;
  std::vector<KnownBits> bits_;
  Worklist pending_;
  std::vector<std::pair<VariableId, KnownBits>> undo_log_;  ///< Only the first `change_count_` are valid.
  std::size_t undo_capacity_ = 0;
  std::size_t change_count_ = 0;
  std::vector<std::pair<VariableId, VariableId>> equalities_;
  bool is_consistent_ = true;
};

}  // namespace gpucore::sass
