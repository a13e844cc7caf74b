#include "evidence/address_map.hpp"

namespace gpucore {

void AddressMap::add_provider(AddressProvider provider) { providers_.push_back(std::move(provider)); }

std::optional<AddressInfo> AddressMap::find_info(Address address) const {
  for (const AddressProvider& provider : providers_) {
    if (std::optional<AddressInfo> info = provider(address)) return info;
  }
  return std::nullopt;
}

std::optional<AddressInfo> AddressMap::find_info(Address address, MemoryKind kind) const {
  std::optional<AddressInfo> info = find_info(address);
  if (info && info->kind != kind) info.reset();
  return info;
}

}  // namespace gpucore
