// Answers "what is at this address" from every source of evidence.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "gpucore/diagnostic.hpp"

namespace gpucore {

enum class MemoryKind {
  device,    ///< Mapped on a GPU of the process: device, managed or pinned memory.
  host,      ///< Pageable host memory: stack, heap or static data.
  reserved,  ///< Reserved without host access, as the driver does for device addresses. It may be unmapped on the GPU.
  unmapped,  ///< Not mapped on any GPU of the process.
};

struct AddressInfo {
  MemoryKind kind = MemoryKind::device;
  Certainty certainty = Certainty::likely;
  Diagnostic description;  ///< A noun phrase: "the stack of host thread 41".
};

/// Returns nothing for an address that its source does not cover.
using AddressProvider = std::function<std::optional<AddressInfo>(Address)>;

class AddressMap {
 public:
  /// Providers are queried in the order of addition, so the most reliable is added first.
  void add_provider(AddressProvider provider);

  /// The first provider's answer.
  std::optional<AddressInfo> find_info(Address address) const;

  /// The same, if its kind is `kind`.
  std::optional<AddressInfo> find_info(Address address, MemoryKind kind) const;

 private:
  std::vector<AddressProvider> providers_;
};

}  // namespace gpucore
