#include "evidence/address_providers.hpp"
#include "messages/catalog/recording.hpp"
#include "trace/allocations.hpp"

namespace gpucore {

std::optional<AddressInfo> find_in_recording(const trace::Recording& recording, const trace::MappedRanges& ranges,
                                             Address address) {
  if (!recording.is_intact()) return std::nullopt;
  if (ranges.find_live(address) != nullptr)
    return AddressInfo{MemoryKind::device, Certainty::exact, messages::recorded_allocation()};
  if (ranges.is_unmapped(address))
    return AddressInfo{MemoryKind::unmapped, Certainty::likely, messages::no_recorded_allocation()};
  return std::nullopt;
}

}  // namespace gpucore
