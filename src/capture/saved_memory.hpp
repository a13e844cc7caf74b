// The ranges of a faulted process's memory that go into its dump.
#pragma once

#include <functional>
#include <map>
#include <vector>

#include "capture/dump_writer.hpp"
#include "capture/faulted_process.hpp"

namespace gpucore::capture {

/// A live allocation, and the way to read it.
struct ReadableRegion {
  AddressRange range;
  std::function<bool(Address, MutableBytes)> read;
};

/// What a kernel argument points at, and the allocation that holds it.
struct ArgumentBuffer {
  Address pointer = 0;
  AddressRange range;
};

class SavedMemory {
 public:
  /// `regions` must not overlap. At most `budget` bytes are saved.
  SavedMemory(std::vector<ReadableRegion> regions, std::uint64_t budget);

  const std::vector<ReadableRegion>& get_regions() const { return regions_; }
  const ReadableRegion* find_region(Address address) const;

  /// Saves the pages of `range`, which must lie in one region. False if it cannot be read or exceeds the budget.
  bool save_range(AddressRange range);

  /// Saves the range at `address`, and copies it to `out`.
  bool read_range(Address address, MutableBytes out);

  /// Spends the rest of the budget. Small buffers, which usually hold the indices and sizes, are saved whole; larger
  /// ones get equal shares, from their pointers on.
  void save_buffers(std::vector<ArgumentBuffer> buffers);

  /// One section for each contiguous range. Leaves this object empty.
  std::vector<AddedSection> take_sections();

 private:
  std::vector<ReadableRegion> regions_;  // by ascending address
  std::uint64_t remaining_budget_;
  std::map<Address, std::vector<std::uint8_t>> pieces_;  // by end address; they do not overlap
};

}  // namespace gpucore::capture
