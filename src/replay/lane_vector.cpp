#include "replay/lane_vector.hpp"

#include <algorithm>
#include <boost/container/static_vector.hpp>
#include <type_traits>

#include "replay/inference.hpp"

namespace gpucore::sass {
namespace {

/// Calls `apply` with the relation: as a compile-time constant for all but the rare ones, so that the compiler can
/// vectorise the loop.
void specialise_relation(Relation relation, auto apply) {
  switch (relation) {
    case Relation::sum: return apply(std::integral_constant<Relation, Relation::sum>());
    case Relation::bit_and: return apply(std::integral_constant<Relation, Relation::bit_and>());
    case Relation::bit_or: return apply(std::integral_constant<Relation, Relation::bit_or>());
    case Relation::bit_xor: return apply(std::integral_constant<Relation, Relation::bit_xor>());
    case Relation::product: return apply(std::integral_constant<Relation, Relation::product>());
    case Relation::shift_right_signed: return apply(std::integral_constant<Relation, Relation::shift_right_signed>());
    case Relation::equal: return apply(std::integral_constant<Relation, Relation::equal>());
    case Relation::less: return apply(std::integral_constant<Relation, Relation::less>());
    case Relation::select:
    case Relation::phi: return apply(std::integral_constant<Relation, Relation::select>());
    default: return apply(relation);
  }
}

/// As specialise_relation(), for a shift whose `count` is the same in all lanes. Returns false for anything else.
bool specialise_shift(Relation relation, KnownBits count, auto apply) {
  if (!count.is_known() || count.ones >= value_bits) return false;
  const KnownBits distance = KnownBits::make_constant(count.ones % value_bits);
  switch (relation) {
    case Relation::shift_left: apply(std::integral_constant<Relation, Relation::shift_left>(), distance); return true;
    case Relation::shift_right: apply(std::integral_constant<Relation, Relation::shift_right>(), distance); return true;
    default: return false;
  }
}

}  // namespace

LaneVector::LaneVector(const ConstraintSystem& system, std::span<const KnownBits> common, std::size_t lane_count)
    : system_(system), common_(common), lane_count_(lane_count), rows_(system.size()), pending_(system) {}

[[gnu::noinline]] void LaneVector::add_chunk() {
  chunks_.push_back(std::make_unique_for_overwrite<std::array<Row, rows_per_chunk>>());
}

void LaneVector::fill_row(Row& row, auto get_bits) const {
  const std::size_t width = get_width();
  for (std::size_t lane = 0; lane < width; ++lane) row.set_lane(lane, get_bits(lane));
}

inline const LaneVector::Row& LaneVector::get_row(VariableId id, Row& buffer) const {
  if (rows_[id] != nullptr) return *rows_[id];
  fill_row(buffer, [bits = common_[id]](std::size_t) { return bits; });
  return buffer;
}

inline LaneVector::MergeResult LaneVector::merge_row(VariableId id, const Row& source) {
  Row* row = rows_[id];
  if (row == nullptr) {
    if (row_ids_.size() == chunks_.size() * rows_per_chunk) add_chunk();
    row = &(*chunks_.back())[row_ids_.size() % rows_per_chunk];
    get_row(id, *row);
  }
  std::uint64_t new_bits = 0;
  std::uint64_t other_bits = 0;
  const std::size_t width = get_width();
  std::uint64_t* __restrict const conflicts = conflicts_.data();
  for (std::size_t lane = 0; lane < width; ++lane) {
    const KnownBits current = (*row)[lane];
    const KnownBits added = source[lane];
    conflicts[lane] |= (current.ones ^ added.ones) & current.mask & added.mask;
    new_bits |= added.mask & ~current.mask;
    other_bits |= current.mask & ~added.mask;
    row->set_lane(lane, {current.mask | added.mask, current.ones | added.ones});
  }
  if (new_bits != 0 && rows_[id] == nullptr) {
    rows_[id] = row;
    row_ids_.push_back(id);
  }
  return {new_bits != 0, other_bits != 0};
}

void LaneVector::add_facts(VariableId id, const Row& facts) {
  if (merge_row(id, facts).has_changed) pending_.add_neighbours(id);
}

inline void LaneVector::visit_definition(VariableId id) {
  const Definition definition = system_.get_definition(id);
  std::array<Row, 4> buffers;
  Row derived;
  const Row& a = get_row(definition.a, buffers[0]);
  const bool is_uniform_shift =
      specialise_shift(definition.relation, common_[definition.b], [&](auto shift, auto count) {
        fill_row(derived, [&](std::size_t lane) { return evaluate_relation(shift, a[lane], count, {}); });
      });
  const Row& b = is_uniform_shift ? a : get_row(definition.b, buffers[1]);
  const Row& c = is_ternary(definition.relation) ? get_row(definition.c, buffers[2]) : a;
  if (!is_uniform_shift) {
    specialise_relation(definition.relation, [&](auto relation) {
      fill_row(derived, [&](std::size_t lane) { return evaluate_relation(relation, a[lane], b[lane], c[lane]); });
    });
  }
  const MergeResult merged = merge_row(id, derived);
  if (merged.has_changed) pending_.add_users(id);
  // A result that follows from the operands says nothing new about them.
  if (!merged.has_other_bits) return;

  const Row& result = get_row(id, buffers[3]);
  const auto infer_row = [&](auto slot, VariableId operand) {
    // A contradiction with a constant shows when the definition is evaluated with the other operands' new bits.
    if (common_[operand].is_known()) return;
    const bool is_done = specialise_shift(definition.relation, common_[definition.b], [&](auto shift, auto count) {
      fill_row(derived, [&](std::size_t lane) { return infer_operand(shift, slot, result[lane], {}, count, {}); });
    });
    if (!is_done) {
      specialise_relation(definition.relation, [&](auto relation) {
        fill_row(derived, [&](std::size_t lane) {
          return infer_operand(relation, slot, result[lane], a[lane], b[lane], c[lane]);
        });
      });
    }
    if (merge_row(operand, derived).has_changed) pending_.add_neighbours(operand);
  };
  infer_row(std::integral_constant<OperandSlot, OperandSlot::a>(), definition.a);
  infer_row(std::integral_constant<OperandSlot, OperandSlot::b>(), definition.b);
  if (is_ternary(definition.relation)) infer_row(std::integral_constant<OperandSlot, OperandSlot::c>(), definition.c);
}

bool LaneVector::has_consistent_lane() const {
  return std::ranges::count(std::span(conflicts_).first(lane_count_), 0) != 0;
}

// The rows take 512 bytes for each variable, and a replay can keep a hundred solvers.
inline void LaneVector::store_lanes() {
  const auto first = static_cast<std::size_t>(std::ranges::find(conflicts_, 0) - conflicts_.begin());
  if (first >= lane_count_) return;
  Words is_consistent{};
  boost::container::static_vector<std::size_t, lanes_per_warp> lanes;
  for (std::size_t lane = first; lane < lane_count_; ++lane) {
    is_consistent[lane] = make_full_mask(conflicts_[lane] == 0);
    stored_indexes_[lane] = static_cast<std::uint8_t>(lanes.size());
    if (conflicts_[lane] == 0) lanes.push_back(lane);
  }
  stored_count_ = lanes.size();
  narrow_variables_.reserve(row_ids_.size());
  for (const VariableId id : row_ids_) {
    const Row& row = *rows_[id];
    const KnownBits bits = row[first];
    std::uint64_t differences = 0;
    for (std::size_t lane = 0; lane < get_width(); ++lane)
      differences |= ((row.masks[lane] ^ bits.mask) | (row.ones[lane] ^ bits.ones) >> word_bits) & is_consistent[lane];
    if (differences == 0) {
      narrow_variables_.push_back({bits.mask, static_cast<std::uint32_t>(bits.ones >> word_bits), id});
    } else {
      wide_ids_.push_back(id);
    }
  }
  const std::size_t width = get_width();
  low_words_.resize(width * narrow_variables_.size());
  std::uint32_t* words = low_words_.data();
  for (const NarrowVariable& variable : narrow_variables_) {
    const Words& ones = rows_[variable.id]->ones;
    for (std::size_t lane = 0; lane < width; ++lane) words[lane] = static_cast<std::uint32_t>(ones[lane]);
    words += width;
  }
  wide_bits_.resize(lanes.size() * wide_ids_.size());
  KnownBits* wide = wide_bits_.data();
  for (const VariableId id : wide_ids_) {
    const Row& row = *rows_[id];
    for (const std::size_t lane : lanes) *wide++ = row[lane];
  }
}

inline void LaneVector::solve_lanes() {
  for (unsigned sweep = 0; sweep < max_sweep_count && !pending_.empty() && has_consistent_lane(); ++sweep) {
    pending_.sweep(sweep, [&](VariableId id) {
      visit_definition(id);
      return true;
    });
  }
  store_lanes();
}

#ifdef __x86_64__
[[gnu::target("avx2,bmi,bmi2"), gnu::flatten]] void LaneVector::solve_lanes_with_avx2() { solve_lanes(); }
#endif

void LaneVector::propagate_constraints() {
#ifdef __x86_64__
  __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") ? solve_lanes_with_avx2() : solve_lanes();
#else
  solve_lanes();
#endif
  rows_ = std::vector<Row*>();
  chunks_.clear();
}

bool LaneVector::load_lane(std::size_t lane_index, Solution& solution) const {
  if (conflicts_.at(lane_index) != 0) return false;
  KnownBits* const bits = solution.get_mutable_bits().data();
  const std::uint32_t* const words = low_words_.data();
  std::size_t index = lane_index;
  for (const std::size_t stride = get_width(); const NarrowVariable variable : narrow_variables_) {
    bits[variable.id] = {variable.mask, std::uint64_t{variable.high_word} << word_bits | words[index]};
    index += stride;
  }
  const KnownBits* const wide = wide_bits_.data();
  index = stored_indexes_[lane_index];
  for (const std::size_t stride = stored_count_; const VariableId id : wide_ids_) {
    bits[id] = wide[index];
    index += stride;
  }
  return true;
}

}  // namespace gpucore::sass
