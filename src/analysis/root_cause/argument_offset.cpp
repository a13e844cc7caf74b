#include "analysis/root_cause/argument_offset.hpp"

#include <algorithm>

#include "analysis/attribution/address_distances.hpp"
#include "analysis/attribution/thresholds.hpp"
#include "formats/address_spaces.hpp"
#include "messages/catalog/root_cause.hpp"

namespace gpucore {

const PointerArgument* find_argument(const AccessContext& context, std::optional<Address> base,
                                     std::optional<std::uint64_t> bank_offset) {
  for (const PointerArgument& pointer : context.pointers) {
    if (bank_offset && pointer.bank_offset == bank_offset && pointer.address == base) return &pointer;
  }
  if (!base || (base == 0 && std::ranges::count(context.pointers, 0, &PointerArgument::address) > 1)) return nullptr;
  const auto found = std::ranges::find(context.pointers, *base, &PointerArgument::address);
  return found != context.pointers.end() ? &*found : nullptr;
}

const PointerArgument* find_argument(const AccessContext& context, const LaneAccess& lane) {
  return find_argument(
      context, lane.base,
      lane.replay != nullptr ? lane.replay->accesses[context.access_index].base_parameter : std::nullopt);
}

const PointerArgument* find_argument_below(const AccessContext& context, Address address) {
  const PointerArgument* nearest = nullptr;
  for (const PointerArgument& pointer : context.pointers) {
    if (pointer.address >= address_format::null_region_size &&
        address - pointer.address < thresholds::max_untraced_offset &&
        (nearest == nullptr || pointer.address > nearest->address)) {
      nearest = &pointer;
    }
  }
  return nearest != nullptr && !is_driver_memory_between(context.get_grid(), nearest->address, address) ? nearest
                                                                                                        : nullptr;
}

Diagnostic describe_offset(const PointerArgument& argument, Address address) {
  const SymbolName name{argument.name};
  const auto offset = static_cast<std::int64_t>(address - argument.address);
  const auto element_size = static_cast<std::int64_t>(argument.element_size);
  if (element_size > 0 && offset % element_size == 0) return messages::array_element(name, {offset / element_size});
  if (offset == 0) return messages::pointer_itself(name);
  if (offset < 0) return messages::bytes_below_pointer(name, {static_cast<std::int64_t>(argument.address - address)});
  return messages::bytes_above_pointer(name, {offset});
}

}  // namespace gpucore
