#include "analysis/root_cause/global_access.hpp"

#include "analysis/attribution/thresholds.hpp"
#include "analysis/root_cause/argument_offset.hpp"
#include "formats/address_spaces.hpp"
#include "io/numeric.hpp"
#include "messages/catalog/root_cause.hpp"

namespace gpucore {

using address_format::large_page_size;

GlobalAccess make_global_access(const AccessContext& context, std::span<const LaneAccess> warp_lanes,
                                const LaneAccess& lane) {
  GlobalAccess access{
      .address = lane.address.get_constant(),
      .base = lane.base,
      .argument = find_argument(context, lane),
      .is_proved_unmapped = lane.violation == AddressViolation::unmappable ||
                            (lane.violation == AddressViolation::unmapped && context.has_complete_map()),
      .depends_on_load = depends_on_load(context, lane),
      .spread = compute_fault_spread(*context.warp)};
  for (const LaneAccess& other : warp_lanes) {
    if (other.verdict == Verdict::guilty || other.verdict == Verdict::not_involved) continue;
    if (other.verdict == Verdict::innocent && other.base == lane.base)
      access.valid_address = other.address.get_min_value();
    access.has_valid_neighbor |=
        access.address && other.address.is_known() &&
        other.address.ones / large_page_size != *access.address / large_page_size &&
        compute_absolute_difference(other.address.ones, *access.address) < thresholds::max_neighbor_distance;
  }
  return access;
}

std::optional<Origin> find_origin(const AccessContext& context, const GlobalAccess& access) {
  if (access.base) return Origin{*access.base, access.argument};
  const PointerArgument* nearest = access.address ? find_argument_below(context, *access.address) : nullptr;
  return nearest != nullptr ? std::optional(Origin{nearest->address, nearest}) : std::nullopt;
}

bool is_buffer_mapped(const AccessContext& context, const GlobalAccess& access) {
  return access.base &&
         (access.valid_address || access.other_warps.valid_address || context.is_in(*access.base, MemoryKind::device));
}

Phrase describe_pointer(const PointerArgument* argument) {
  return make_phrase(argument != nullptr ? messages::named_argument({argument->name}) : messages::unnamed_pointer());
}

Phrase describe_address(const GlobalAccess& access) {
  if (access.argument == nullptr || !access.address) return make_phrase(messages::the_address());
  return make_phrase(messages::the_address_at(make_phrase(describe_offset(*access.argument, *access.address))));
}

}  // namespace gpucore
