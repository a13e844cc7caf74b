#include "analysis/attribution/address_distances.hpp"

#include <algorithm>

#include "analysis/attribution/thresholds.hpp"
#include "formats/address_spaces.hpp"
#include "messages/catalog/attribution.hpp"

namespace gpucore {
namespace {

using namespace address_format;

bool has_high_bits(sass::KnownBits address) {
  return ~address.mask <= sass::make_low_mask(thresholds::max_unknown_address_bits);
}

bool has_low_word(sass::KnownBits address) { return static_cast<std::uint32_t>(~address.mask) == 0; }

std::uint64_t compute_min_distance(sass::KnownBits address, Address origin) {
  if (origin < address.get_min_value()) return address.get_min_value() - origin;
  if (origin > address.get_max_value()) return origin - address.get_max_value();
  const auto low_difference = static_cast<std::uint32_t>(address.ones - origin);
  return has_low_word(address) ? std::min(low_difference, 0 - low_difference) : 0;
}

bool is_located_global(const LaneAccess& lane) {
  const bool may_be_global = lane.space == AddressSpace::global || lane.space == AddressSpace::generic;
  return lane.verdict != Verdict::not_involved && may_be_global && is_located(lane);
}

/// Requires every address to be known.
std::optional<Address> find_common_base(const LaneList& lanes) {
  const bool is_common = !lanes.empty() && std::ranges::all_of(lanes, [&](const LaneAccess* lane) {
    return lane->address.is_known() && lane->base == lanes.front()->base;
  });
  return is_common ? lanes.front()->base : std::nullopt;
}

/// Unset for fewer than three addresses, which have no majority.
std::optional<Address> find_median_address(std::span<const LaneAccess> lanes) {
  std::vector<Address> addresses;
  for (const LaneAccess& lane : lanes) {
    if (is_located_global(lane) && has_high_bits(lane.address)) addresses.push_back(lane.address.get_min_value());
  }
  if (addresses.size() <= 2) return std::nullopt;
  std::ranges::sort(addresses);
  return addresses[addresses.size() / 2];
}

Address get_known_address(const LaneAccess* lane) { return lane->address.ones; }

/// The lanes in the page of `address`: a large page, unless `lanes` span only small ones.
LaneList filter_by_page(LaneList lanes, Address address) {
  const bool spans_large_pages = std::ranges::any_of(
      lanes, [&](const LaneAccess* lane) { return lane->address.ones / large_page_size != address / large_page_size; });
  const std::uint64_t page_size = spans_large_pages ? large_page_size : small_page_size;
  std::erase_if(lanes, [&](const LaneAccess* lane) { return lane->address.ones / page_size != address / page_size; });
  return lanes;
}

/// The pointer argument that starts the large page just after `lowest`, if no other argument is in the page of `lowest`
/// and most of `lanes` have that argument as the nearest one below them.
std::optional<Address> find_underrun_argument(const AccessContext& context, const LaneList& lanes, Address lowest) {
  const Address boundary = (lowest / large_page_size + 1) * large_page_size;
  const auto has_argument_in = [&](Address first, Address last) {
    return std::ranges::any_of(context.pointers, [&](const PointerArgument& pointer) {
      return first <= pointer.address && pointer.address <= last;
    });
  };
  if (boundary - lowest > thresholds::max_overrun_distance || !has_argument_in(boundary, boundary) ||
      has_argument_in(boundary - large_page_size, boundary - 1)) {
    return std::nullopt;
  }
  const auto indexing_count = std::ranges::count_if(lanes, [&](const LaneAccess* lane) {
    const Address address = lane->address.ones;
    return address - boundary < thresholds::max_untraced_offset && !has_argument_in(boundary + 1, address);
  });
  return 2 * static_cast<std::size_t>(indexing_count) > lanes.size() ? std::optional(boundary) : std::nullopt;
}

/// Of the addresses that `lane` can have accessed, the nearest to its base. Unset if they can be on both sides of it.
std::optional<Address> find_nearest_address(const LaneAccess& lane) {
  if (lane.base < null_region_size || lane.range.is_wrapped() || lane.range.contains(*lane.base)) return std::nullopt;
  return *lane.base < lane.range.first ? lane.range.first : lane.range.get_last();
}

using LaneDistance = std::pair<std::uint64_t, const LaneAccess*>;

/// `nearer` are in ascending order. Their distances are upper bounds only if their addresses are known.
Diagnostic describe_outlier(const AccessContext& context, LaneDistance outlier, std::span<const LaneDistance> nearer) {
  const Phrase origin = make_phrase(outlier.second->base ? messages::origin_base() : messages::origin_arguments());
  if (std::ranges::all_of(nearer, [](const LaneDistance& each) { return each.second->address.is_known(); })) {
    return messages::outlier_among_known({outlier.first}, origin, {nearer.back().first + context.size.value_or(1)});
  }
  return messages::outlier_among_partial({outlier.first}, origin);
}

}  // namespace

LaneSelection select_outliers(const AccessContext& context, std::span<const LaneAccess> warp_lanes,
                              const LaneList& candidates) {
  std::vector<LaneDistance> distances;
  for (const LaneAccess& lane : warp_lanes) {
    if (is_located_global(lane)) distances.emplace_back(compute_distance(context, warp_lanes, lane), &lane);
  }
  std::ranges::sort(distances);

  // The highest gap decides: whatever holds for the lanes below it, those above it are the farthest.
  for (std::size_t i = distances.size(); i-- > 0;) {
    if (!distances[i].second->is_candidate()) break;
    const std::uint64_t distance = distances[i].first;
    const std::uint64_t next_distance = i > 0 ? distances[i - 1].first : 0;
    const bool is_above_gap = i > 0 && is_outlier(distance, next_distance);
    const bool exceeds_any_buffer = distances[i].second->base && distance >= thresholds::max_buffer_size &&
                                    next_distance < thresholds::max_buffer_size;
    if (!is_above_gap && !exceeds_any_buffer) continue;
    LaneSelection selection{candidates};
    std::erase_if(selection.lanes, [&](const LaneAccess* lane) {
      return !is_located_global(*lane) || compute_distance(context, warp_lanes, *lane) < distance;
    });
    selection.are_others_valid = is_above_gap && next_distance < thresholds::min_outlier_distance;
    selection.evidence = is_above_gap ? describe_outlier(context, distances[i], std::span(distances).first(i))
                                      : messages::beyond_any_buffer({distance});
    return selection;
  }
  return {};
}

LaneSelection select_farthest(const LaneList& candidates) {
  const std::optional<Address> base = find_common_base(candidates);
  if (!base) return {};
  const auto [lowest, highest] = std::ranges::minmax(candidates, {}, get_known_address);
  const bool extends_below = lowest->address.ones / small_page_size < *base / small_page_size;
  const bool extends_above = highest->address.ones / small_page_size > *base / small_page_size;
  // A pointer into the middle of a buffer can have valid lanes on both sides. One at the start of a large page cannot.
  if (extends_below && extends_above && *base % large_page_size != 0) return {};
  if (extends_below) return {filter_by_page(candidates, lowest->address.ones), messages::lowest_page()};
  return {filter_by_page(candidates, highest->address.ones), messages::highest_page()};
}

LaneSelection select_at_page_boundary(const AccessContext& context, const LaneList& candidates) {
  LaneList known = candidates;
  std::erase_if(known, [](const LaneAccess* lane) { return !lane->address.is_known(); });
  if (known.empty()) return {};
  const auto [lowest_lane, highest_lane] = std::ranges::minmax(known, {}, get_known_address);
  const Address lowest = lowest_lane->address.ones;
  const Address highest = highest_lane->address.ones;
  const std::optional<Address> base = find_common_base(known);
  if (base && *base % large_page_size == 0 && lowest < *base && *base - lowest <= thresholds::max_overrun_distance) {
    return {filter_by_page(known, lowest), messages::just_before_base()};
  }
  if (!base && known.size() == candidates.size()) {
    if (const std::optional<Address> argument = find_underrun_argument(context, known, lowest))
      return {.lanes = filter_by_page(known, lowest),
              .evidence = messages::just_before_indexed_argument(),
              .base = argument};
  }
  // Without a base, only the lanes' proximity shows that they address one buffer.
  if (!base && (known.size() != candidates.size() || highest - lowest >= thresholds::max_neighbor_distance)) return {};
  if (!ends_just_past_page(std::max(lowest, base.value_or(0)), highest)) return {};
  return {filter_by_page(known, highest), messages::just_past_page()};
}

LaneSelection select_by_low_word(const LaneList& candidates) {
  const auto has_offset = [&](const LaneAccess* lane) {
    return lane->base && lane->base == candidates.front()->base && has_low_word(lane->address) &&
           !lane->address.is_known();
  };
  if (candidates.size() < 2 || !std::ranges::all_of(candidates, has_offset)) return {};
  const auto estimate_address = [](const LaneAccess* lane) {
    return lane->base.value() + static_cast<std::uint32_t>(lane->address.ones - lane->base.value());
  };
  LaneList sorted = candidates;
  std::ranges::sort(sorted, std::greater{}, estimate_address);
  if (!ends_just_past_page(estimate_address(sorted[1]), estimate_address(sorted[0]))) return {};
  return {{sorted[0]}, messages::low_word_just_past_page()};
}

LaneSelection select_outside_buffer(const Grid& grid, const LaneList& candidates) {
  LaneSelection selection{candidates, messages::beyond_driver_memory()};
  std::erase_if(selection.lanes, [&](const LaneAccess* lane) {
    return lane->has_loaded_data() || !is_beyond_driver_memory(grid, *lane);
  });
  return selection;
}

LaneSelection select_far_below_base(const AccessContext& context, const LaneList& candidates) {
  LaneSelection selection{candidates, messages::far_below_base()};
  std::erase_if(selection.lanes, [&](const LaneAccess* lane) {
    const std::optional<Address> nearest = find_nearest_address(*lane);
    const auto is_between = [&](Address address) { return nearest < address && address < lane->base; };
    return !nearest || lane->has_loaded_data() ||
           std::ranges::none_of(context.pointers, is_between, &PointerArgument::address) ||
           lane->base.value() - *nearest < thresholds::min_outlier_distance;
  });
  return selection;
}

bool is_beyond_driver_memory(const Grid& grid, const LaneAccess& lane) {
  const std::optional<Address> nearest = find_nearest_address(lane);
  return nearest && is_driver_memory_between(grid, lane.base.value(), *nearest);
}

bool is_far_below_stack(const AccessContext& context, const LaneAccess& lane) {
  return context.error_kind == AccessErrorKind::outside_window && lane.space == AddressSpace::local &&
         lane.address.is_known() &&
         lane.resolved_address.ones + thresholds::min_stack_underrun < find_stack_pointer(lane);
}

bool is_driver_memory_between(const Grid& grid, Address first, Address second) {
  const auto is_between = [&](Address address) {
    return std::min(first, second) < address && address < std::max(first, second);
  };
  if (grid.context != nullptr && (is_between(grid.context->shared_window) || is_between(grid.context->local_window)))
    return true;
  return is_between(grid.entry) || std::ranges::any_of(grid.constant_banks, is_between, &ConstantBank::address);
}

bool is_located(const LaneAccess& lane) { return has_high_bits(lane.address) || has_low_word(lane.address); }

bool are_in_one_page(sass::KnownBits first, sass::KnownBits second, std::uint64_t page_size) {
  return (~intersect_known_bits(first, second).mask & ~(page_size - 1)) == 0;
}

bool access_same_page(const LaneAccess& first, const LaneAccess& second) {
  if (are_in_one_page(first.address, second.address, small_page_size)) return true;
  if (first.address.keep_bits(~(small_page_size - 1)).contradicts(second.address)) return false;
  constexpr std::uint64_t low_page_mask = sass::make_low_mask(sass::word_bits) & ~(small_page_size - 1);
  const bool agree_in_low_word =
      (intersect_known_bits(first.address, second.address).mask & low_page_mask) == low_page_mask;

  // Lanes that lack the same loaded value differ only by what they added to it.
  const auto& first_missing = first.replay->missing_data;
  const auto& second_missing = second.replay->missing_data;
  if (first_missing && second_missing && first_missing->sources == second_missing->sources) {
    const auto trial = first_missing->trial_address.get_constant();
    return agree_in_low_word || (trial && second_missing->trial_address.is_known() &&
                                 compute_min_distance(second_missing->trial_address, *trial) < small_page_size);
  }
  // One invalid index can leave its low word among the valid ones, but hardly if all are far from the base.
  return agree_in_low_word && first.base && first.base == second.base &&
         compute_min_distance(first.address, *first.base) >= thresholds::min_outlier_distance;
}

bool ends_just_past_page(Address lowest, Address highest) {
  return highest % large_page_size < small_page_size && lowest / large_page_size < highest / large_page_size;
}

bool is_derived_from_base(const AccessContext& context, const LaneAccess& lane) {
  if (!lane.base || !has_high_bits(lane.address)) return false;
  const Address address = lane.address.get_min_value();
  const auto is_nearer = [&](const PointerArgument& other) {
    return address - other.address < std::min(large_page_size, address - *lane.base);
  };
  return compute_min_distance(lane.address, *lane.base) < thresholds::max_derived_distance &&
         std::ranges::none_of(context.pointers, is_nearer);
}

std::uint64_t compute_distance(const AccessContext& context, std::span<const LaneAccess> warp_lanes,
                               const LaneAccess& lane) {
  if (lane.base) return compute_min_distance(lane.address, *lane.base);
  const auto median = find_median_address(warp_lanes);
  std::uint64_t distance = median ? compute_min_distance(lane.address, *median) : ~std::uint64_t{0};
  for (const PointerArgument& pointer : context.pointers) {
    distance = std::min(distance, compute_min_distance(lane.address, pointer.address));
  }
  return distance;
}

bool is_outlier(std::uint64_t distance, std::uint64_t usual_distance) {
  return distance >= thresholds::min_outlier_distance && distance / thresholds::min_outlier_ratio >= usual_distance;
}

}  // namespace gpucore
