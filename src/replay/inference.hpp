// The solver's backward rules: what the result of a definition implies for its operands.
#pragma once

#include "replay/constraint_system.hpp"

namespace gpucore::sass {

/// The operands of a Definition, in its order.
enum class OperandSlot { a, b, c };

inline bool is_ternary(Relation relation) { return relation == Relation::select || relation == Relation::phi; }

/// The known bits of x, given `result` = x & `other`.
inline KnownBits solve_and_operand(KnownBits result, KnownBits other) {
  return result.keep_bits(result.ones | other.ones);
}

/// The known bits of x, given `result` = x shifted by `count`.
[[gnu::always_inline]] inline KnownBits solve_shifted_operand(Relation relation, KnownBits result, KnownBits count) {
  if (!count.is_known() || count.ones >= value_bits) return {};
  const auto distance = static_cast<unsigned>(count.ones);
  if (relation == Relation::shift_left) return {result.mask >> distance, result.ones >> distance};
  const KnownBits operand{result.mask << distance, result.ones << distance};
  if (relation == Relation::shift_right) return operand;
  constexpr std::uint64_t sign = ~make_low_mask(value_bits - 1);
  const KnownBits sign_copies = result.keep_bits(~make_low_mask(value_bits - distance));
  return {operand.mask | (sign_copies.mask != 0 ? sign : 0), operand.ones | (sign_copies.ones != 0 ? sign : 0)};
}

inline KnownBits solve_select_operand(OperandSlot slot, KnownBits result, KnownBits a, KnownBits b, KnownBits c) {
  if (slot != OperandSlot::a) {
    const std::uint64_t is_true = make_full_mask(a.ones != 0);
    return result.keep_bits(make_full_mask(a.is_known()) & (slot == OperandSlot::b ? is_true : ~is_true));
  }
  const std::uint64_t is_not_b = make_full_mask(result.contradicts(b));
  const std::uint64_t is_not_c = make_full_mask(result.contradicts(c));
  return {is_not_b | is_not_c, is_not_c & ~is_not_b & 1U};
}

/// The known bits of the operand in `slot`, given those of the result and of all operands. `slot` is `c` only if
/// is_ternary().
[[gnu::always_inline]] inline KnownBits infer_operand(Relation relation, OperandSlot slot, KnownBits result,
                                                      KnownBits a, KnownBits b, KnownBits c) {
  const bool is_first = slot == OperandSlot::a;
  const KnownBits other = is_first ? b : a;
  switch (relation) {
    case Relation::sum: return result - other;
    case Relation::product: return other.is_known() ? solve_factor(result, other.ones) : KnownBits{};
    case Relation::bit_and: return solve_and_operand(result, other);
    case Relation::bit_or: return ~solve_and_operand(~result, ~other);
    case Relation::bit_xor: return result ^ other;
    case Relation::shift_left:
    case Relation::shift_right:
    case Relation::shift_right_signed: return is_first ? solve_shifted_operand(relation, result, b) : KnownBits{};
    case Relation::equal: return other.keep_bits(make_full_mask((~result.mask | (result.ones ^ 1U)) == 0));
    case Relation::less:
      if (result != KnownBits::make_boolean(is_first)) return {};
      return KnownBits::make_upper_bound(other.get_max_value() - (is_first ? 1 : 0));
    case Relation::select:
    case Relation::phi: return solve_select_operand(slot, result, a, b, c);
    default: return {};
  }
}

}  // namespace gpucore::sass
