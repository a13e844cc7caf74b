#include "replay/value_range.hpp"

#include <algorithm>
#include <bit>

#include "replay/solution.hpp"

namespace gpucore::sass {
namespace {

/// The number of definitions that are visited for one range. Beyond them, a variable is bounded by its known bits.
constexpr unsigned max_range_visit_count = 64;

constexpr std::uint64_t range_sign_bit = ~make_low_mask(value_bits - 1);

ValueRange add_ranges(ValueRange a, ValueRange b) {
  return a.span > ~b.span ? ValueRange{} : ValueRange{a.first + b.first, a.span + b.span};
}

ValueRange multiply_range(ValueRange a, std::uint64_t factor) {
  const bool is_negative = (factor & range_sign_bit) != 0;
  std::uint64_t span = 0;
  if (__builtin_mul_overflow(a.span, is_negative ? 0 - factor : factor, &span)) return {};
  return {(is_negative ? a.get_last() : a.first) * factor, span};
}

ValueRange shift_range_right(ValueRange a, std::uint64_t count) {
  if (a.is_wrapped()) a = {};
  return {a.first >> count, (a.get_last() >> count) - (a.first >> count)};
}

/// Adding 2^63 maps the signed order to the unsigned one.
ValueRange shift_range_right_signed(ValueRange a, std::uint64_t count) {
  const ValueRange biased = shift_range_right({a.first + range_sign_bit, a.span}, count);
  return {biased.first - (range_sign_bit >> count), biased.span};
}

/// The range of a & `mask`, if `mask` keeps only low bits and no value of `a` carries out of them.
ValueRange truncate_range(ValueRange a, std::uint64_t mask) {
  const bool is_exact = (mask & (mask + 1)) == 0 && a.span <= mask - (a.first & mask);
  return is_exact ? ValueRange{a.first & mask, a.span} : ValueRange{};
}

class RangeEvaluator {
 public:
  RangeEvaluator(const ConstraintSystem& system, const Solution& solution) : system_(system), solution_(solution) {}

  // NOLINTBEGIN(misc-no-recursion): limited by max_range_visit_count.
  ValueRange evaluate_variable(VariableId id) {
    const ValueRange from_bits = ValueRange::from_bits(solution_[id]);
    if (from_bits.span == 0 || visit_count_ == max_range_visit_count) return from_bits;
    ++visit_count_;
    return select_narrower_range(evaluate_operation(system_.get_definition(id)), from_bits);
  }

 private:
  ValueRange evaluate_sum(VariableId a, VariableId b) {
    // The later operand is the high word of a pair, which needs the visits most.
    const ValueRange second = evaluate_variable(b);
    return add_ranges(evaluate_variable(a), second);
  }

  ValueRange evaluate_operation(const Definition& definition) {
    const VariableId a = definition.a;
    const VariableId b = definition.b;
    switch (definition.relation) {
      case Relation::sum: return evaluate_sum(a, b);
      case Relation::bit_or:
        return (solution_[a].get_max_value() & solution_[b].get_max_value()) == 0 ? evaluate_sum(a, b) : ValueRange{};
      case Relation::select:
      case Relation::phi:
        return solution_[a].is_known() ? evaluate_variable(solution_[a].ones != 0 ? b : definition.c) : ValueRange{};
      case Relation::product:
        if (solution_[a].is_known()) return multiply_range(evaluate_variable(b), solution_[a].ones);
        break;
      default: break;
    }
    return solution_[b].is_known() ? evaluate_with_constant(definition.relation, a, solution_[b].ones) : ValueRange{};
  }

  ValueRange evaluate_with_constant(Relation relation, VariableId a, std::uint64_t constant) {
    if (relation == Relation::product) return multiply_range(evaluate_variable(a), constant);
    if (relation == Relation::bit_and) return truncate_range(evaluate_variable(a), constant);
    if (constant >= value_bits) return {};
    switch (relation) {
      case Relation::shift_left: return multiply_range(evaluate_variable(a), std::uint64_t{1} << constant);
      case Relation::shift_right: return shift_range_right(evaluate_variable(a), constant);
      case Relation::shift_right_signed: return shift_range_right_signed(evaluate_variable(a), constant);
      default: return {};
    }
  }
  // NOLINTEND(misc-no-recursion)

  const ConstraintSystem& system_;
  const Solution& solution_;
  unsigned visit_count_ = 0;
};

}  // namespace

KnownBits ValueRange::get_common_bits() const {
  if (is_wrapped()) return {};
  const auto varying_count = static_cast<unsigned>(std::bit_width(first ^ get_last()));
  return KnownBits::make_constant(first).keep_bits(~make_low_mask(varying_count));
}

ValueRange unite_ranges(ValueRange a, ValueRange b) {
  if (a.is_wrapped() || b.is_wrapped()) return {};
  const std::uint64_t first = std::min(a.first, b.first);
  return {first, std::max(a.get_last(), b.get_last()) - first};
}

ValueRange compute_range(const Solution& solution, Term term) {
  return RangeEvaluator(*term.system, solution).evaluate_variable(term.id);
}

}  // namespace gpucore::sass
