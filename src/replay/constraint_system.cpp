#include "replay/constraint_system.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

namespace gpucore::sass {
namespace {

KnownBits round_up_to_float(KnownBits integer, std::uint64_t limit) {
  if (!integer.is_known() || integer.ones > limit) return KnownBits::make_unknown(word_bits);
  const auto nearest = static_cast<float>(integer.ones);
  const bool is_below = static_cast<long double>(nearest) < static_cast<long double>(integer.ones);
  return KnownBits::make_constant(std::bit_cast<std::uint32_t>(nearest) + (is_below ? 1 : 0));
}

KnownBits truncate_float(KnownBits bits, std::uint64_t limit) {
  const auto value = std::bit_cast<float>(static_cast<std::uint32_t>(bits.ones));
  if (!bits.is_known() || std::isnan(value) || value < 0) return KnownBits::make_upper_bound(limit);
  return KnownBits::make_constant(value >= static_cast<float>(limit) ? limit : static_cast<std::uint64_t>(value));
}

}  // namespace

KnownBits evaluate_other_relation(Relation relation, KnownBits a, KnownBits b) {
  switch (relation) {
    case Relation::bit_count:
      return a.is_known() ? KnownBits::make_constant(static_cast<unsigned>(std::popcount(a.ones)))
                          : KnownBits::make_upper_bound(value_bits);
    case Relation::float_up: return round_up_to_float(a, b.ones);
    case Relation::truncated: return truncate_float(a, b.ones);
    case Relation::bit_width:
      return a.is_known() ? KnownBits::make_constant(std::bit_width(a.ones)) : KnownBits::make_upper_bound(value_bits);
    default: return {};
  }
}

[[gnu::always_inline]] inline Term ConstraintSystem::add_variable(Definition definition, KnownBits bits) {
  if (size_ == capacity_) [[unlikely]] {
    reserve_variables(2 * std::size_t{size_});
  }
  const VariableId id = size_++;
  definitions_[id] = definition;
  bits_[id] = bits;
  return {this, id};
}

[[gnu::noinline]] void ConstraintSystem::reserve_variables(std::size_t count) {
  capacity_ = static_cast<VariableId>(std::max<std::size_t>(count, 1));
  definitions_.resize(capacity_);
  bits_.resize(capacity_);
}

[[gnu::noinline]] Term ConstraintSystem::add_input(KnownBits bits) { return add_variable({}, bits); }

[[gnu::noinline]] Term ConstraintSystem::mark_varying(Term term) {
  has_varying_ = true;
  if (term.id >= varying_flags_.size()) varying_flags_.resize(capacity_);
  varying_flags_[term.id] = 1;
  varying_ids_.push_back(term.id);
  return term;
}

[[gnu::noinline]] void ConstraintSystem::note_observation(VariableId id) const {
  if (is_varying(id) && (observed_ids_.empty() || observed_ids_.back() != id)) observed_ids_.push_back(id);
}

[[gnu::always_inline]] inline std::optional<VariableId> ConstraintSystem::simplify_definition(
    Definition definition) const {
  const auto [relation, a, b, c] = definition;
  switch (relation) {
    case Relation::sum:
    case Relation::bit_or:
    case Relation::bit_xor:
      if (a == 0) return b;
      return b == 0 ? std::optional(a) : std::nullopt;
    case Relation::shift_left:
    case Relation::shift_right:
    case Relation::shift_right_signed: return a == 0 || b == 0 ? std::optional(a) : std::nullopt;
    case Relation::product:
      if (a == 0 || b == 0) return 0;
      return bits_[b].get_constant() == 1 && !is_varying(b) ? std::optional(a) : std::nullopt;
    case Relation::bit_and:
      if ((bits_[a].get_max_value() & ~bits_[b].ones) != 0 || is_varying(a) || is_varying(b)) return std::nullopt;
      return a;
    case Relation::select:
      if (bits_[a].is_known() && !is_varying(a)) return bits_[a].ones != 0 ? b : c;
      return b == c ? std::optional(b) : std::nullopt;
    default: return std::nullopt;
  }
}

[[gnu::always_inline]] inline Term ConstraintSystem::define_variable(Definition definition) {
  if (const auto existing = simplify_definition(definition)) return {this, *existing};
  const Term term = add_variable(definition, evaluate_definition(definition, bits_));
  return is_varying(definition.a) || is_varying(definition.b) || (definition.c != 0 && is_varying(definition.c))
             ? mark_varying(term)
             : term;
}

[[gnu::noinline]] Term ConstraintSystem::add_definition(Definition definition) { return define_variable(definition); }

template <Relation Fixed>
[[gnu::noinline]] Term ConstraintSystem::add_binary_definition(VariableId a, VariableId b) {
  return define_variable({Fixed, a, b});
}

template Term ConstraintSystem::add_binary_definition<Relation::sum>(VariableId, VariableId);
template Term ConstraintSystem::add_binary_definition<Relation::product>(VariableId, VariableId);
template Term ConstraintSystem::add_binary_definition<Relation::bit_and>(VariableId, VariableId);
template Term ConstraintSystem::add_binary_definition<Relation::bit_or>(VariableId, VariableId);
template Term ConstraintSystem::add_binary_definition<Relation::bit_xor>(VariableId, VariableId);
template Term ConstraintSystem::add_binary_definition<Relation::shift_left>(VariableId, VariableId);
template Term ConstraintSystem::add_binary_definition<Relation::shift_right>(VariableId, VariableId);

[[gnu::noinline]] void ConstraintSystem::index_users() const {
  first_uses_.assign(size_, 0);
  uses_.assign(1, {});
  uses_.reserve(size_ + size_ / 4);
  for (VariableId user = 0; user < size_; ++user) {
    if (bits_[user].is_known()) continue;
    const auto add_use = [&](VariableId operand) {
      if (bits_[operand].is_known()) return;
      const auto index = static_cast<std::uint32_t>(uses_.size());
      uses_.push_back({user, std::exchange(first_uses_[operand], index)});
    };
    const Definition definition = definitions_[user];
    add_use(definition.a);
    add_use(definition.b);
    add_use(definition.c);
  }
}

}  // namespace gpucore::sass
