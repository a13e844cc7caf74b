// The variables whose definitions a solver must still visit.
#pragma once

#include <algorithm>
#include <bit>
#include <vector>

#include "replay/constraint_system.hpp"

namespace gpucore::sass {

/// Sweeps alternate between forwards and backwards. Real code reaches a fixed point in three or four.
inline constexpr unsigned max_sweep_count = 24;

class Worklist {
 public:
  explicit Worklist(const ConstraintSystem& system) : system_(&system), words_(system.size() / value_bits + 1) {}

  /// Adds the definitions that have `id` as an operand.
  void add_users(VariableId id) {
    std::uint64_t* const words = words_.data();
    system_->for_each_user(id, [words](VariableId user) { words[user / value_bits] |= make_bit(user); });
  }

  /// Adds the definitions that have `id` as an operand or as their result.
  void add_neighbours(VariableId id) {
    if (system_->get_definition(id).relation != Relation::input) words_[id / value_bits] |= make_bit(id);
    add_users(id);
  }

  void clear() { std::ranges::fill(words_, 0); }
  bool empty() const {
    return std::ranges::all_of(words_, [](std::uint64_t word) { return word == 0; });
  }

  /// Removes each variable and calls `visit` with it, in ascending order for an even `sweep_index` and in descending
  /// order for an odd one. Those that `visit` adds ahead of the current one are visited too. It ends early if
  /// `visit` returns false.
  void sweep(unsigned sweep_index, auto visit) {
    const bool is_forwards = sweep_index % 2 == 0;
    for (std::size_t i = 0; i < words_.size(); ++i) {
      const std::size_t word = is_forwards ? i : words_.size() - 1 - i;
      for (std::uint64_t candidates = words_[word]; candidates != 0;) {
        const auto bit_index =
            static_cast<unsigned>(is_forwards ? std::countr_zero(candidates) : std::bit_width(candidates) - 1);
        const std::uint64_t bit = make_bit(bit_index);
        words_[word] &= ~bit;
        if (!visit(static_cast<VariableId>(word * value_bits + bit_index))) return;
        candidates = words_[word] & (is_forwards ? ~(bit | (bit - 1)) : bit - 1);
      }
    }
  }

 private:
  static std::uint64_t make_bit(VariableId id) { return std::uint64_t{1} << id % value_bits; }

  const ConstraintSystem* system_;
  std::vector<std::uint64_t> words_;  ///< A bit for each variable.
};

}  // namespace gpucore::sass
