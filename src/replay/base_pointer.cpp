#include "replay/base_pointer.hpp"

#include <algorithm>

#include "gpucore/gpu_state.hpp"

namespace gpucore::sass {
namespace {

constexpr unsigned max_search_depth = 1024;
constexpr std::size_t max_candidate_count = 16;

/// Every address in this range is at least 16 TiB from one below 4 GiB, which no index explains.
constexpr Address first_high_address = Address{1} << 44U;
constexpr Address last_high_address = ~Address{0} >> 1U;

}  // namespace

boost::container::static_vector<VariableWord, 2> find_addends(const ConstraintSystem& system, VariableWord word) {
  const auto [relation, a, b, c] = system.get_definition(word.id);
  if (relation == Relation::sum || relation == Relation::bit_or) return {{b, word.is_high}, {a, word.is_high}};
  if (relation == Relation::select) {
    // A select keeps a known condition only if that is varying.
    if (const auto condition = system.observe_bits(a).get_constant())
      return {VariableWord{*condition != 0 ? b : c, word.is_high}};
    return {{c, word.is_high}, {b, word.is_high}};
  }
  if (relation == Relation::phi) return {VariableWord{c, word.is_high}};
  const auto operand = system.is_varying(b) ? std::nullopt : system.get_bits()[b].get_constant();
  const bool is_low_word = relation == Relation::bit_and && !word.is_high && operand == make_low_mask(word_bits);
  if (is_low_word || (relation == Relation::shift_left && word.is_high && operand == word_bits)) {
    return {VariableWord{a, false}};
  }
  if (relation == Relation::shift_right && !word.is_high && operand == word_bits) return {VariableWord{a, true}};
  return {};
}

BasePointerFinder::ListId BasePointerFinder::merge_lists(ListId first, ListId second) {
  if (first == limit_exceeded || second == limit_exceeded) return limit_exceeded;
  if (first == empty_list || second == empty_list || first == second) return std::max(first, second);
  boost::container::static_vector<VariableId, 2 * max_candidate_count> merged(lists_[first].begin(),
                                                                              lists_[first].end());
  for (const VariableId id : lists_[second]) {
    merged.erase(std::remove(merged.begin(), merged.end(), id), merged.end());
    merged.push_back(id);
  }
  if (merged.size() > max_candidate_count) return limit_exceeded;
  if (std::ranges::equal(merged, lists_[first])) return first;
  if (std::ranges::equal(merged, lists_[second])) return second;
  lists_.emplace_back(merged.begin(), merged.end());
  return static_cast<ListId>(lists_.size() - 1);
}

// NOLINTNEXTLINE(misc-no-recursion): limited by max_search_depth.
BasePointerFinder::ListId BasePointerFinder::collect_candidates(VariableWord word, unsigned depth) {
  const std::size_t index = std::size_t{word.id} * 2 + (word.is_high ? 1 : 0);
  if (list_ids_[index] != unvisited) return list_ids_[index];
  ListId list = depth == max_search_depth ? limit_exceeded : empty_list;
  if (!word.is_high && executor_.find_bank_offset(word.id)) {
    lists_.push_back({word.id});
    list = static_cast<ListId>(lists_.size() - 1);
  } else if (list == empty_list) {
    for (const VariableWord addend : find_addends(executor_.get_system(), word)) {
      list = merge_lists(list, collect_candidates(addend, depth + 1));
    }
  }
  return list_ids_[index] = list;
}

std::optional<std::uint64_t> BasePointerFinder::find_base_parameter(Term address,
                                                                    const std::function<KnownBits(Term)>& get_bits) {
  // An emulator's system grows between calls.
  if (const std::size_t size = address.system->size() * 2; list_ids_.size() < size)
    list_ids_.resize(list_ids_.size() + size, unvisited);
  const ListId candidates = collect_candidates({address.id, true}, 0);
  if (candidates == limit_exceeded) return std::nullopt;
  const Grid& grid = executor_.get_program().get_grid();

  // A high word of -1 is a negative offset's. One of 0 is an offset's, a null pointer's or a low host pointer's.
  std::optional<std::uint64_t> pointer;
  std::optional<std::uint64_t> low_pointer;
  for (const VariableId high_word : lists_[candidates]) {
    const auto offset = get_bits(executor_.find_bank_offset(high_word)).get_constant();
    if (!offset) return std::nullopt;
    if (*offset - grid.parameter_offset >= grid.parameters.size || *offset % sizeof(Address) != word_size) continue;
    const std::uint64_t value = get_bits({address.system, high_word}).ones;
    if (value == 0) {
      low_pointer = *offset - word_size;
    } else if (value != make_low_mask(word_bits)) {
      if (pointer && pointer != *offset - word_size) return std::nullopt;
      pointer = *offset - word_size;
    }
  }
  const KnownBits bits = get_bits(address);
  const bool is_high = bits.get_min_value() >= first_high_address && bits.get_max_value() <= last_high_address;
  return pointer || is_high ? pointer : low_pointer;
}

}  // namespace gpucore::sass
