// The known-bits solver: it must invert every invertible relation, and never infer a false bit.
#include "replay/solution.hpp"

#include <random>

#include "replay/lane_vector.hpp"
#include "replay/value_range.hpp"
#include "support/catch.hpp"

namespace gpucore::sass {
namespace {

constexpr std::array binary_relations{Relation::sum,         Relation::product, Relation::bit_and,
                                      Relation::bit_or,      Relation::bit_xor, Relation::shift_left,
                                      Relation::shift_right, Relation::equal,   Relation::shift_right_signed,
                                      Relation::less};

std::uint64_t evaluate_exactly(Relation relation, std::uint64_t a, std::uint64_t b) {
  switch (relation) {
    case Relation::sum: return a + b;
    case Relation::product: return a * b;
    case Relation::bit_and: return a & b;
    case Relation::bit_or: return a | b;
    case Relation::bit_xor: return a ^ b;
    case Relation::shift_left: return b < 64 ? a << b : 0;
    case Relation::shift_right: return b < 64 ? a >> b : 0;
    case Relation::shift_right_signed:
      return static_cast<std::uint64_t>(static_cast<std::int64_t>(a) >> std::min<std::uint64_t>(b, 63));
    case Relation::equal: return a == b ? 1 : 0;
    default: return a < b ? 1 : 0;
  }
}

/// Random definitions, with the value of each variable in one solution.
class RandomSystem {
 public:
  explicit RandomSystem(unsigned seed) : random_(seed) {
    for (int i = 0; i < 6; ++i)
      variables.emplace_back(constraints.make_unknown(value_bits), random_() >> random_() % 64);
    for (int i = 0; i < 40; ++i) add_definition();
  }

  /// Nothing, everything, the low bits, the high bits or any bits.
  std::uint64_t make_random_mask() {
    const std::array<std::uint64_t, 6> masks{
        0, 0, ~0ULL, make_low_mask(random_() % 64), ~make_low_mask(random_() % 64), random_()};
    return masks.at(random_() % masks.size());
  }

  ConstraintSystem constraints;
  std::vector<std::pair<Term, std::uint64_t>> variables;

 private:
  std::pair<Term, std::uint64_t> pick_operand() {
    if (random_() % 3 != 0) return variables[random_() % variables.size()];
    const std::uint64_t small = random_() % 40;
    return {constraints.make_constant(small), small};
  }

  void add_definition() {
    const auto [a, a_value] = pick_operand();
    const auto [b, b_value] = pick_operand();
    const Relation relation = binary_relations.at(random_() % binary_relations.size());
    const Term result = apply_relation(relation, a, b);
    const std::uint64_t value = evaluate_exactly(relation, a_value, b_value);
    variables.emplace_back(result, value);
    if (relation == Relation::less) variables.emplace_back(make_select(result, a, b), value != 0 ? a_value : b_value);
  }

  std::mt19937_64 random_;
};

}  // namespace

TEST_CASE("the range of a variable contains its value", "[replay]") {
  unsigned error_count = 0;
  unsigned narrowed_count = 0;
  for (unsigned seed = 0; seed < 500; ++seed) {
    RandomSystem system(seed);
    Solution solution(system.constraints);
    for (const auto& [term, value] : system.variables) {
      if (system.constraints.get_definition(term.id).relation == Relation::input)
        solution.add_constraint(term.id, KnownBits::make_constant(value).keep_bits(system.make_random_mask()));
    }
    solution.propagate_constraints();
    for (const auto& [term, value] : system.variables) {
      const ValueRange range = compute_range(solution, term);
      error_count += range.contains(value) ? 0 : 1;
      error_count += range.get_common_bits().contradicts(KnownBits::make_constant(value)) ? 1 : 0;
      narrowed_count += range.span < ValueRange::from_bits(solution[term]).span ? 1 : 0;
    }
  }
  CHECK(error_count == 0);
  CHECK(narrowed_count > 100);
}

TEST_CASE("a signed 32-bit index bounds an address of which no high bit is known", "[replay]") {
  constexpr std::uint64_t base = 0x8000'0000'0000;
  ConstraintSystem system;
  const Term sum = sign_extend(system.make_unknown(word_bits), word_bits) * 8U + base;
  const Term address = join_words(extract_low_word(sum), extract_high_word(sum));
  const Solution solution(system);
  CHECK(solution[address].mask == 7);
  CHECK(compute_range(solution, sum) == ValueRange{base - (8ULL << 31U), (8ULL << 32U) - 8});
  CHECK(compute_range(solution, address) == compute_range(solution, sum));
}

TEST_CASE("true facts never lead the solver to a false bit or a contradiction", "[replay]") {
  unsigned error_count = 0;
  unsigned recovered_count = 0;
  for (unsigned seed = 0; seed < 2000; ++seed) {
    RandomSystem system(seed);
    Solution solution(system.constraints);
    for (const auto& [term, value] : system.variables) {
      solution.add_constraint(term.id, KnownBits::make_constant(value).keep_bits(system.make_random_mask()));
    }
    const Solution given = solution;
    solution.propagate_constraints();
    error_count += solution.is_consistent() ? 0 : 1;
    for (const auto& [term, value] : system.variables) {
      error_count += solution[term.id].contradicts(KnownBits::make_constant(value)) ? 1 : 0;
      recovered_count += solution[term.id].is_known() && !given[term.id].is_known() ? 1 : 0;
    }
  }
  CHECK(error_count == 0);
  CHECK(recovered_count > 20000);
}

TEST_CASE("each element of a lane vector is the solution of that lane's facts alone", "[replay]") {
  const std::size_t lane_count = GENERATE(2U, 7U);
  unsigned difference_count = 0;
  unsigned consistent_count = 0;
  constexpr unsigned seed_count = 300;
  for (unsigned seed = 0; seed < seed_count; ++seed) {
    RandomSystem system(seed);
    Solution solution(system.constraints);
    const auto& [common_term, common_value] = system.variables[seed % system.variables.size()];
    solution.add_constraint(common_term, common_value);
    solution.propagate_constraints();
    const Solution::Checkpoint common_state = solution.make_checkpoint();

    // The last lane has one false fact.
    LaneVector vector(system.constraints, solution.get_bits(), lane_count);
    std::vector<Solution> expected(lane_count, solution);
    for (const auto& variable : system.variables) {
      const VariableId id = variable.first.id;
      vector.add_constraints(id, [&](std::size_t lane) {
        const bool is_false = lane + 1 == lane_count && id == system.variables.back().first.id;
        const KnownBits fact = KnownBits::make_constant(is_false ? ~variable.second : variable.second)
                                   .keep_bits(system.make_random_mask());
        expected[lane].add_constraint(id, fact);
        return fact;
      });
    }
    vector.propagate_constraints();
    for (std::size_t lane = 0; lane < lane_count; ++lane) {
      solution.restore_checkpoint(common_state);
      const bool is_consistent = vector.load_lane(lane, solution);
      consistent_count += is_consistent ? 1 : 0;
      const bool is_equal = is_consistent == expected[lane].propagate_constraints() &&
                            (!is_consistent || solution.get_bits() == expected[lane].get_bits());
      difference_count += is_equal ? 0 : 1;
    }
  }
  CHECK(difference_count == 0);
  CHECK(consistent_count >= seed_count * (lane_count - 1));
  CHECK(consistent_count < seed_count * lane_count);
}

TEST_CASE("the low word of an address determines a signed index, and so the high word", "[replay]") {
  ConstraintSystem system;
  const Term index = system.make_unknown(word_bits);
  const Term address = sign_extend(index, word_bits) * 3U + 0x7f00'0000'1000ULL;
  const Term low = extract_low_word(address);
  Solution solution(system);
  solution.add_constraint(low.id, KnownBits::make_constant(0x1000 - 15));
  solution.propagate_constraints();
  CHECK(solution[index.id].get_constant() == 0xffff'fffbU);
  CHECK(solution[address.id].get_constant() == 0x7f00'0000'0ff1ULL);
}

TEST_CASE("restoring a checkpoint retracts facts and contradictions", "[replay]") {
  ConstraintSystem system;
  const Term input = system.make_unknown(value_bits);
  const Term sum = input + 5U;
  Solution solution(system);
  const Solution::Checkpoint checkpoint = solution.make_checkpoint();
  solution.add_constraint(sum, 7);
  solution.add_constraint(input, 3);
  CHECK_FALSE(solution.propagate_constraints());
  solution.restore_checkpoint(checkpoint);
  solution.add_constraint(sum, 9);
  CHECK(solution.propagate_constraints());
  CHECK(solution[input].get_constant() == 4);
}

TEST_CASE("bits that were shifted out stay unknown", "[replay]") {
  ConstraintSystem system;
  const Term index = system.make_unknown(word_bits);
  const Term scaled = extract_low_word(index << 4U);
  Solution solution(system);
  solution.add_constraint(scaled.id, KnownBits::make_constant(0x120));
  solution.propagate_constraints();
  CHECK(solution[index.id].get_min_value() == 0x12);
  CHECK(solution[index.id].get_max_value() == 0xf000'0012);
}

TEST_CASE("a select's result determines its condition, and an impossible one is a contradiction", "[replay]") {
  ConstraintSystem system;
  const Term condition = system.make_unknown(1);
  const Term selected = make_select(condition, system.make_constant(7), system.make_constant(9));
  Solution possible(system);
  possible.add_constraint(selected.id, KnownBits::make_constant(9));
  possible.propagate_constraints();
  CHECK(possible[condition.id].get_constant() == 0);

  Solution impossible(system);
  impossible.add_constraint(selected.id, KnownBits::make_constant(1));
  impossible.propagate_constraints();
  CHECK_FALSE(impossible.is_consistent());
}

}  // namespace gpucore::sass
