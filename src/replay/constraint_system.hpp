// A system of constraints over 64-bit variables. Each variable is an input, or is defined from earlier variables.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "sass/known_bits.hpp"

namespace gpucore::sass {

using VariableId = std::uint32_t;

enum class Relation : std::uint8_t {
  input,
  sum,
  product,
  bit_and,
  bit_or,
  bit_xor,
  shift_left,
  shift_right,
  shift_right_signed,
  equal,
  less,    ///< Unsigned.
  select,  ///< a ? b : c
  phi,     ///< As `select`, but for dependence analysis `b` reaches the result only if `a` is known to hold.
  bit_count,
  bit_width,
  float_up,   ///< The least float that is not below a, if a is at most b.
  truncated,  ///< The float a as an integer from 0 to b.
};

/// All ones if `condition` holds, and otherwise 0.
inline std::uint64_t make_full_mask(bool condition) { return -static_cast<std::uint64_t>(condition); }

/// Operands that the relation does not have are variable 0, which is the constant 0.
struct Definition {
  Relation relation = Relation::input;
  VariableId a = 0;
  VariableId b = 0;
  VariableId c = 0;
};

inline KnownBits shift_right_arithmetic(KnownBits a, std::uint64_t count) {
  const std::uint64_t distance = count < value_bits ? count : value_bits - 1;
  const auto shift_bits = [distance](std::uint64_t bits) {
    return static_cast<std::uint64_t>(static_cast<std::int64_t>(bits) >> distance);
  };
  return {shift_bits(a.mask), shift_bits(a.ones)};
}

// The next three have no branches, so that a loop over lanes can be vectorised.

inline KnownBits compare_equal(KnownBits a, KnownBits b) {
  const std::uint64_t is_different = a.contradicts(b) ? 1 : 0;
  const std::uint64_t are_known = ~(a.mask & b.mask) == 0 ? 1 : 0;
  return {~std::uint64_t{1} | is_different | are_known, are_known & ~is_different};
}

inline KnownBits compare_less(KnownBits a, KnownBits b) {
  const std::uint64_t is_less = a.get_max_value() < b.get_min_value() ? 1 : 0;
  const std::uint64_t is_not_less = a.get_min_value() >= b.get_max_value() ? 1 : 0;
  return {~std::uint64_t{1} | is_less | is_not_less, is_less};
}

inline KnownBits select_known_bits(KnownBits condition, KnownBits if_true, KnownBits if_false) {
  const std::uint64_t is_known = make_full_mask(condition.is_known());
  const std::uint64_t is_true = make_full_mask(condition.ones != 0);
  const std::uint64_t from_true = if_true.mask & is_true;
  const std::uint64_t from_false = if_false.mask & ~is_true;
  const KnownBits selected{from_true | from_false, (if_true.ones & from_true) | (if_false.ones & from_false)};
  return selected.keep_bits(is_known | intersect_known_bits(if_true, if_false).mask);
}

/// The part of evaluate_relation() that is not inline.
KnownBits evaluate_other_relation(Relation relation, KnownBits a, KnownBits b);

/// The known bits of a relation's result, given those of its operands.
[[gnu::always_inline]] inline KnownBits evaluate_relation(Relation relation, KnownBits a, KnownBits b, KnownBits c) {
  switch (relation) {
    case Relation::sum: return a + b;
    case Relation::bit_and: return a & b;
    case Relation::bit_or: return a | b;
    case Relation::bit_xor: return a ^ b;
    case Relation::shift_left: return b.is_known() ? a << b.ones : KnownBits{};
    case Relation::shift_right: return b.is_known() ? a >> b.ones : KnownBits::make_upper_bound(a.get_max_value());
    case Relation::product: return a * b;
    case Relation::shift_right_signed: return b.is_known() ? shift_right_arithmetic(a, b.ones) : KnownBits{};
    case Relation::equal: return compare_equal(a, b);
    case Relation::less: return compare_less(a, b);
    case Relation::select:
    case Relation::phi: return select_known_bits(a, b, c);
    default: return evaluate_other_relation(relation, a, b);
  }
}

/// The known bits of a definition's result, given those of all variables.
[[gnu::always_inline]] inline KnownBits evaluate_definition(const Definition& definition,
                                                            std::span<const KnownBits> bits) {
  return evaluate_relation(definition.relation, bits[definition.a], bits[definition.b], bits[definition.c]);
}

class ConstraintSystem;

/// A variable, with operators that define new ones.
struct Term {
  ConstraintSystem* system = nullptr;
  VariableId id = 0;

  explicit operator bool() const { return system != nullptr; }

  /// What the definitions alone imply. As ConstraintSystem::observe_bits().
  KnownBits get_bits() const;
  std::optional<std::uint64_t> get_constant() const { return get_bits().get_constant(); }
};

class ConstraintSystem {
 public:
  static constexpr std::size_t usual_size = 256;

  explicit ConstraintSystem(std::size_t expected_size = usual_size) {
    reserve_variables(expected_size);
    add_input(KnownBits::make_constant(0));
  }

  // Terms point to their system.
  ConstraintSystem(const ConstraintSystem&) = delete;
  ConstraintSystem& operator=(const ConstraintSystem&) = delete;

  Term add_input(KnownBits bits);
  Term make_constant(std::uint64_t value) {
    return value == 0 ? Term{this, 0} : add_input(KnownBits::make_constant(value));
  }

  /// As make_constant(), but may return an earlier variable. For the masks and shift counts that most definitions have.
  Term make_literal(std::uint64_t value) {
    constexpr std::uint64_t prime = 61;
    if (value == 0) return {this, 0};
    VariableId& id = literals_[value % prime];
    if (bits_[id].ones != value) id = make_constant(value).id;
    return {this, id};
  }

  Term make_unknown(unsigned width) { return add_input(KnownBits::make_unknown(width)); }

  /// Returns an existing variable if the definition is an identity.
  Term add_definition(Definition definition);

  /// As add_definition(), with code for one of the commonest relations.
  template <Relation Fixed>
  Term add_binary_definition(VariableId a, VariableId b);

  /// An input whose value differs between the lanes of a warp. What is defined from it is varying too. No such value
  /// decides whether a definition is an identity, so the definitions are valid for all lanes.
  Term add_varying_input(KnownBits bits) { return mark_varying(add_input(bits)); }
  bool is_varying(VariableId id) const { return has_varying_ && id < varying_flags_.size() && varying_flags_[id] != 0; }

  /// Ascending.
  const std::vector<VariableId>& get_varying_ids() const { return varying_ids_; }

  /// The bits of a variable, for a caller that bases a decision on them. A varying one is added to get_observed_ids().
  KnownBits observe_bits(VariableId id) const {
    if (has_varying_) note_observation(id);
    return bits_[id];
  }
  const std::vector<VariableId>& get_observed_ids() const { return observed_ids_; }

  std::size_t size() const { return size_; }
  const Definition& get_definition(VariableId id) const { return definitions_[id]; }

  /// What the definitions alone imply for each variable.
  std::span<const KnownBits> get_bits() const { return {bits_.data(), size_}; }

  /// Calls `visit` with the non-constant variables whose definitions have `id` as an operand. The first call after a
  /// change to the system takes linear time.
  void for_each_user(VariableId id, auto visit) const {
    if (first_uses_.size() != size_) index_users();
    const Use* const uses = uses_.data();
    for (std::uint32_t index = first_uses_[id]; index != 0; index = uses[index].next) visit(uses[index].user);
  }

 private:
  /// An element of the linked list of one variable's users. Index 0 ends a list.
  struct Use {
    VariableId user = 0;
    std::uint32_t next = 0;
  };

  Term add_variable(Definition definition, KnownBits bits);
  Term define_variable(Definition definition);
  Term mark_varying(Term term);
  void note_observation(VariableId id) const;
  std::optional<VariableId> simplify_definition(Definition definition) const;
  void reserve_variables(std::size_t count);
  void index_users() const;

  VariableId size_ = 0;
  VariableId capacity_ = 0;  ///< The size of both vectors.
  std::vector<Definition> definitions_;
  std::vector<KnownBits> bits_;
  std::array<VariableId, 64> literals_{};  ///< A direct-mapped cache of constants.
  bool has_varying_ = false;
  std::vector<std::uint8_t> varying_flags_;  ///< By variable, up to at least the last varying one.
  std::vector<VariableId> varying_ids_;
  mutable std::vector<VariableId> observed_ids_;
  mutable std::vector<std::uint32_t> first_uses_;  ///< By variable.
  mutable std::vector<Use> uses_;
};

inline KnownBits Term::get_bits() const { return system->observe_bits(id); }

inline Term apply_relation(Relation relation, Term a, Term b) {
  return a.system->add_definition({relation, a.id, b.id});
}
inline Term apply_relation(Relation relation, Term a, std::uint64_t b) {
  return apply_relation(relation, a, a.system->make_literal(b));
}

template <Relation Fixed>
Term apply_relation(Term a, Term b) {
  return a.system->add_binary_definition<Fixed>(a.id, b.id);
}
template <Relation Fixed>
Term apply_relation(Term a, std::uint64_t b) {
  return apply_relation<Fixed>(a, a.system->make_literal(b));
}

Term operator+(Term a, auto b) { return apply_relation<Relation::sum>(a, b); }
Term operator*(Term a, auto b) { return apply_relation<Relation::product>(a, b); }
Term operator&(Term a, auto b) { return apply_relation<Relation::bit_and>(a, b); }
Term operator|(Term a, auto b) { return apply_relation<Relation::bit_or>(a, b); }
Term operator^(Term a, auto b) { return apply_relation<Relation::bit_xor>(a, b); }
Term operator<<(Term a, auto b) { return apply_relation<Relation::shift_left>(a, b); }
Term operator>>(Term a, auto b) { return apply_relation<Relation::shift_right>(a, b); }

inline Term make_select(Term condition, Term if_true, Term if_false) {
  return condition.system->add_definition({Relation::select, condition.id, if_true.id, if_false.id});
}

inline Term extract_low_word(Term pair) { return pair & make_low_mask(word_bits); }
inline Term extract_high_word(Term pair) { return pair >> word_bits; }
inline Term join_words(Term low, Term high) { return low | (high << word_bits); }

inline Term sign_extend(Term value, unsigned width) {
  return apply_relation(Relation::shift_right_signed, value << (value_bits - width), value_bits - width);
}

}  // namespace gpucore::sass
