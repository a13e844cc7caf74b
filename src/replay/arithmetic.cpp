// What the integer, predicate and move instructions compute. Operands are in the order of sass_operation.hpp.
#include <algorithm>
#include <bit>
#include <cmath>

#include "replay/symbolic_executor.hpp"

namespace gpucore::sass {
namespace {

constexpr std::uint64_t word_mask = make_low_mask(word_bits);

Term negate_predicate(Term condition) { return condition ^ 1U; }

Term compare_less_than(Term a, Term b, bool is_signed, unsigned width = word_bits) {
  const std::uint64_t flip = is_signed ? std::uint64_t{1} << (width - 1) : 0;
  return apply_relation(Relation::less, a ^ flip, b ^ flip);
}

Term clamp_to_limit(Term a, std::uint64_t limit) {
  return make_select(apply_relation(Relation::less, a, limit), a, a.system->make_constant(limit));
}

Term combine_predicates(Combination combination, Term a, Term b) {
  if (combination == Combination::both) return a & b;
  return combination == Combination::either ? a | b : a ^ b;
}

/// The function of `inputs` with this truth table, in which the first input is the top bit of the index. It takes
/// the simplest form that it can, because the solver loses known bits at each operation.
Term apply_truth_table(unsigned table, std::span<const Term> inputs,
                       Term all_ones) {  // NOLINT(misc-no-recursion): three deep
  if (inputs.empty()) return table != 0 ? all_ones : all_ones.system->make_constant(0);
  const unsigned half = 1U << (inputs.size() - 1);
  const auto full_table = static_cast<unsigned>(make_low_mask(half));
  const unsigned if_clear = table & full_table;
  const unsigned if_set = table >> half & full_table;
  const Term input = inputs.front();
  const auto others = inputs.subspan(1);
  if (if_clear == if_set) return apply_truth_table(if_set, others, all_ones);
  if (if_clear == 0) return input & apply_truth_table(if_set, others, all_ones);
  if (if_set == 0) return (input ^ all_ones) & apply_truth_table(if_clear, others, all_ones);
  if (if_set == full_table) return input | apply_truth_table(if_clear, others, all_ones);
  if (if_clear == full_table) return (input ^ all_ones) | apply_truth_table(if_set, others, all_ones);
  if ((if_clear ^ if_set) == full_table) return input ^ apply_truth_table(if_clear, others, all_ones);
  return (input & apply_truth_table(if_set, others, all_ones)) |
         ((input ^ all_ones) & apply_truth_table(if_clear, others, all_ones));
}

class ArithmeticModel {
 public:
  ArithmeticModel(const Instruction& instruction, SymbolicExecutor& executor)
      : instruction_(instruction), modifiers_(instruction.modifiers), executor_(executor) {}

  void write_results() {
    if (std::ranges::any_of(instruction_.sources, &Operand::absolute)) return;
    switch (instruction_.operation) {
      case Operation::move:
      case Operation::read_special:
      case Operation::half_fma: return execute_move();
      case Operation::select: return execute_select();
      case Operation::add: return is_wide() ? execute_add_pairs(2) : execute_add(2);
      case Operation::add3: return is_wide() ? execute_add_pairs(3) : execute_add(3);
      case Operation::multiply_add: return execute_multiply_add();
      case Operation::truncate_to_unsigned: return execute_truncate();
      case Operation::compare: return execute_compare();
      case Operation::predicate_logic: return execute_predicate_logic();
      case Operation::vote: return execute_vote();
      case Operation::unpack_predicates: return execute_unpack_predicates();
      default: break;
    }
    if (is_wide()) return;
    if (instruction_.operation == Operation::shift_add) return execute_shift_add();
    if (instruction_.operation == Operation::add_min_max) {
      return write_result(
          0, select_extremum(extract_low_word(read_addend(0) + read_addend(1)), read_word(2), read_word(3)));
    }
    if (std::ranges::any_of(instruction_.sources, &Operand::negated)) return;
    if (instruction_.operation == Operation::logic) return execute_logic();
    if (const Term value = compute_single_result()) write_result(0, value);
  }

 private:
  Operand get_source(std::size_t index) const {
    return index < instruction_.sources.size() ? instruction_.sources[index] : Operand{};
  }

  Operand get_result(std::size_t index) const {
    return index < instruction_.results.size() ? instruction_.results[index] : Operand{};
  }

  bool is_wide() const { return get_result(0).words > 1; }
  bool has_result(std::size_t index) const { return get_result(index) && !get_result(index).is_true(); }
  Term read_word(std::size_t index) { return executor_.read_operand(get_source(index)); }
  Term read_carry_in(std::size_t index) { return modifiers_.extended ? read_word(index) : executor_.make_constant(0); }
  void write_result(std::size_t index, Term value) { executor_.write_operand(get_result(index), value); }

  void write_pair(Term value) {
    executor_.write_operand(get_result(0), extract_low_word(value));
    executor_.write_operand(get_result(0), extract_high_word(value), 1);
  }

  /// A negated operand is ~x + 1 in 33 bits, which makes the carry that of a subtraction.
  Term read_addend(std::size_t index) {
    return get_source(index).negated ? (read_word(index) ^ word_mask) + 1U : read_word(index);
  }

  Term read_pair_addend(std::size_t index) {
    const Term value = executor_.read_pair(get_source(index));
    return get_source(index).negated ? (value ^ ~std::uint64_t{0}) + 1U : value;
  }

  void execute_move() {
    if (instruction_.sources.empty() || get_source(0).negated) return;
    for (unsigned i = 0; i < get_result(0).words; ++i)
      executor_.write_operand(get_result(0), executor_.read_operand(get_source(0), i), i);
  }

  void execute_select() {
    if (get_source(0).negated || get_source(1).negated) return;
    for (unsigned i = 0; i < get_result(0).words; ++i) {
      executor_.write_operand(
          get_result(0),
          make_select(read_word(2), executor_.read_operand(get_source(0), i), executor_.read_operand(get_source(1), i)),
          i);
    }
  }

  void execute_add(std::size_t count) {
    Term sum = executor_.make_constant(0);
    std::size_t nonzero_count = 0;
    for (std::size_t i = 0; i < count; ++i) {
      sum = sum + read_addend(i);
      nonzero_count += get_source(i).is_zero() ? 0 : 1;
    }
    if (modifiers_.extended) sum = sum + executor_.read_carries(get_source(count), get_source(count + 1));
    write_result(0, extract_low_word(sum));
    if (has_result(2)) {
      executor_.write_carries(get_result(1), get_result(2), extract_high_word(sum));
    } else if (has_result(1) && nonzero_count <= 2) {
      write_result(1, extract_high_word(sum) & 1U);
    }
  }

  void execute_add_pairs(std::size_t count) {
    if (modifiers_.extended) return;
    Term sum = executor_.make_constant(0);
    for (std::size_t i = 0; i < count; ++i) sum = sum + read_pair_addend(i);
    write_pair(sum);
  }

  void execute_multiply_add() {
    if (!modifiers_.wide && !modifiers_.high) {
      return write_result(0, extract_low_word(read_addend(0) * read_addend(1) + read_addend(2) + read_carry_in(3)));
    }
    if (get_source(0).negated || get_source(1).negated) return;
    const auto factor = [&](std::size_t i) {
      return modifiers_.is_signed ? sign_extend(read_word(i), word_bits) : read_word(i);
    };
    const Term product = factor(0) * factor(1);
    const Term sum = product + read_pair_addend(2) + read_carry_in(3);
    if (modifiers_.wide) {
      write_pair(sum);
    } else {
      write_result(0, extract_high_word(sum));
    }
    if (has_result(1) && !modifiers_.extended && !get_source(2).negated)
      write_result(1, apply_relation(Relation::less, sum, product));
  }

  void execute_shift_add() {
    const Operand a = get_source(0);
    if (modifiers_.high && (a.negated || a.inverted)) return;
    Term shifted = extract_low_word(read_addend(0) << read_word(3));
    if (modifiers_.high) {
      const Term pair =
          modifiers_.sign_extend ? sign_extend(read_word(0), word_bits) : join_words(read_word(0), read_word(2));
      shifted = extract_high_word(pair << read_word(3));
    }
    const Term sum = shifted + read_addend(1) + read_carry_in(4);
    if (!a.inverted) write_result(0, extract_low_word(sum));
    if (has_result(1) && !a.negated && !a.inverted) write_result(1, extract_high_word(sum) & 1U);
  }

  void execute_compare() {
    const bool has_pairs = get_source(0).words > 1;
    const unsigned width = has_pairs ? value_bits : word_bits;
    const Term a = has_pairs ? executor_.read_pair(get_source(0)) : read_word(0);
    const Term b = has_pairs ? executor_.read_pair(get_source(1)) : read_word(1);
    Term outcome = executor_.make_constant(modifiers_.comparison == Comparison::always ? 1 : 0);
    switch (modifiers_.comparison) {
      case Comparison::less: outcome = compare_less_than(a, b, modifiers_.is_signed, width); break;
      case Comparison::greater_equal:
        outcome = negate_predicate(compare_less_than(a, b, modifiers_.is_signed, width));
        break;
      case Comparison::greater: outcome = compare_less_than(b, a, modifiers_.is_signed, width); break;
      case Comparison::less_equal:
        outcome = negate_predicate(compare_less_than(b, a, modifiers_.is_signed, width));
        break;
      case Comparison::equal: outcome = apply_relation(Relation::equal, a, b); break;
      case Comparison::not_equal: outcome = negate_predicate(apply_relation(Relation::equal, a, b)); break;
      default: break;
    }
    if (modifiers_.extended) outcome = make_select(apply_relation(Relation::equal, a, b), read_word(3), outcome);
    write_result(0, combine_predicates(modifiers_.combine, outcome, read_word(2)));
    if (has_result(1)) write_result(1, combine_predicates(modifiers_.combine, negate_predicate(outcome), read_word(2)));
  }

  void execute_vote() {
    if (modifiers_.warp_mode == WarpMode::any) write_result(1, executor_.make_any_lane(read_word(0)));
    if (modifiers_.warp_mode == WarpMode::all) write_result(1, read_word(0) & executor_.make_unknown(1));
  }

  void execute_truncate() {
    if (get_source(0).negated) return;
    const Term value = apply_relation(Relation::truncated, read_word(0), is_wide() ? ~std::uint64_t{0} : word_mask);
    is_wide() ? write_pair(value) : write_result(0, value);
  }

  Term compute_float_up() {
    const unsigned width = get_source(0).words * word_bits - (modifiers_.is_signed ? 1 : 0);
    return apply_relation(Relation::float_up,
                          get_source(0).words > 1 ? executor_.read_pair(get_source(0)) : read_word(0),
                          make_low_mask(width));
  }

  Term apply_table_operand(std::size_t index, unsigned width) {
    const std::array inputs{read_word(0), read_word(1), read_word(2)};
    return apply_truth_table(static_cast<std::uint8_t>(get_source(index).value), inputs,
                             executor_.make_constant(make_low_mask(width)));
  }

  void execute_logic() {
    const Term value = apply_table_operand(3, word_bits);
    write_result(1, value);
    if (has_result(0))
      write_result(0, combine_predicates(modifiers_.combine,
                                         negate_predicate(apply_relation(Relation::equal, value, 0)), read_word(4)));
  }

  void execute_predicate_logic() {
    if (!get_source(0).is_predicate() || !get_source(1).is_predicate() || !get_source(2).is_predicate()) return;
    write_result(0, apply_table_operand(3, 1));
    if (has_result(1)) write_result(1, apply_table_operand(4, 1));
  }

  Operand make_predicate(std::uint8_t number, const Operand& register_operand) const {
    const bool is_uniform = register_operand.kind == OperandKind::uniform_register;
    return {is_uniform ? OperandKind::uniform_predicate : OperandKind::predicate, number};
  }

  void execute_unpack_predicates() {
    const auto mask = read_word(1).get_constant();
    for (std::uint8_t i = 0; mask && i < true_predicate; ++i) {
      if ((*mask >> i & 1U) == 0) continue;
      executor_.write_operand(make_predicate(i, get_source(0)), read_word(0) >> (modifiers_.byte * byte_bits + i) & 1U);
    }
  }

  Term pack_predicates() {
    Term packed = executor_.make_unknown(1) << true_predicate;
    for (std::uint8_t i = 0; i < true_predicate; ++i)
      packed = packed | executor_.read_operand(make_predicate(i, get_result(0))) << i;
    const unsigned bit_index = modifiers_.byte * byte_bits;
    const Term mask = (read_word(1) & make_low_mask(byte_bits)) << bit_index;
    return (read_word(0) & (mask ^ word_mask)) | (packed << bit_index & mask);
  }

  Term select_extremum(Term a, Term b, Term selects_minimum) const {
    return make_select(compare_less_than(a, b, modifiers_.is_signed) ^ selects_minimum, b, a);
  }

  Term compute_funnel_shift() {
    const unsigned limit = modifiers_.wide ? value_bits : word_bits;
    const Term count = modifiers_.wrap ? read_word(1) & (limit - 1) : clamp_to_limit(read_word(1), limit);
    const Relation right = modifiers_.is_signed ? Relation::shift_right_signed : Relation::shift_right;
    const Term shifted =
        apply_relation(modifiers_.right ? right : Relation::shift_left, join_words(read_word(0), read_word(2)), count);
    return modifiers_.high ? extract_high_word(shifted) : extract_low_word(shifted);
  }

  /// Each nibble of the selector picks one of eight bytes, or with its top bit that byte's sign.
  Term compute_permutation() {
    constexpr unsigned nibble_bits = 4;
    constexpr std::uint64_t sign_selector = 8;
    const auto selector = read_word(1).get_constant();
    if (!selector) return {};
    const Term bytes = join_words(read_word(0), read_word(2));
    Term value = executor_.make_constant(0);
    for (unsigned i = 0; i < word_bits / byte_bits; ++i) {
      const std::uint64_t nibble = *selector >> (i * nibble_bits);
      Term byte = bytes >> (nibble % sign_selector * byte_bits);
      if ((nibble & sign_selector) != 0) byte = sign_extend(byte, byte_bits) >> byte_bits;
      value = value | (byte & make_low_mask(byte_bits)) << (i * byte_bits);
    }
    return value;
  }

  Term compute_extension() {
    const auto count = read_word(1).get_constant();
    if (!count || *count == 0 || *count >= word_bits) return {};
    const auto width = static_cast<unsigned>(*count);
    return modifiers_.is_signed ? extract_low_word(sign_extend(read_word(0), width))
                                : read_word(0) & make_low_mask(width);
  }

  Term compute_single_result() {
    switch (instruction_.operation) {
      case Operation::funnel_shift: return compute_funnel_shift();
      case Operation::to_float_up: return compute_float_up();
      case Operation::reciprocal: return executor_.make_reciprocal(read_word(0));
      case Operation::permute: return compute_permutation();
      case Operation::extend: return compute_extension();
      case Operation::pack_predicates: return pack_predicates();
      case Operation::min_max: return select_extremum(read_word(0), read_word(1), read_word(2));
      case Operation::min_max3:
        return select_extremum(select_extremum(read_word(0), read_word(1), read_word(3)), read_word(2), read_word(3));
      case Operation::absolute:
        return make_select(read_word(0) >> (word_bits - 1), extract_low_word((read_word(0) ^ word_mask) + 1U),
                           read_word(0));
      case Operation::count_bits: return apply_relation(Relation::bit_count, read_word(0), 0);
      case Operation::find_leading:
        if (modifiers_.is_signed || modifiers_.shift_amount) return {};
        return extract_low_word(apply_relation(Relation::bit_width, read_word(0), 0) + word_mask);
      case Operation::bit_mask:
        if (modifiers_.wrap) return {};
        return extract_low_word(
            ((executor_.make_constant(1) << clamp_to_limit(read_word(1), word_bits)) + ~std::uint64_t{0})
            << read_word(0));
      default: return {};
    }
  }

  const Instruction& instruction_;
  const Modifiers& modifiers_;
  SymbolicExecutor& executor_;
};

}  // namespace

std::optional<std::uint32_t> compute_reciprocal(KnownBits divisor) {
  const auto value = std::bit_cast<float>(static_cast<std::uint32_t>(divisor.ones));
  if (!divisor.is_known() || !std::isnormal(value) || !std::isnormal(1 / value)) return std::nullopt;
  return std::bit_cast<std::uint32_t>(1 / value);
}

void execute_arithmetic(const Instruction& instruction, SymbolicExecutor& executor) {
  ArithmeticModel(instruction, executor).write_results();
}

}  // namespace gpucore::sass
