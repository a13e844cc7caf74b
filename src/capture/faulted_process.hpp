// The process whose dump is being captured, as /proc shows it. It is alive, and waits for the capture to end.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gpucore/basics.hpp"
#include "io/file.hpp"

namespace gpucore::capture {

struct AddressRange {
  Address start = 0;
  std::uint64_t size = 0;

  Address get_end() const { return start + size; }
  bool contains(Address address) const { return address - start < size; }
  auto operator<=>(const AddressRange&) const = default;
};

class FaultedProcess {
 public:
  /// A process that has exited, or that may not be inspected, has no mappings.
  explicit FaultedProcess(std::uint32_t process_id);

  /// The path of the recording that it has mapped. Empty if there is none, or if that was removed.
  std::string find_recording() const;

  /// The anonymous shared mappings, among which is the CUDA driver's pinned memory.
  std::vector<AddressRange> find_driver_mappings() const;

  /// False unless all of `out` was read.
  bool read_memory(Address address, MutableBytes out) const;

 private:
  struct Mapping {
    AddressRange range;
    std::string path;
  };

  std::vector<Mapping> shared_mappings_;
  File memory_;
};

}  // namespace gpucore::capture
