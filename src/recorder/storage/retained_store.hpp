// The retained region: the events that leave the ring and still matter.
#pragma once

#include "formats/cuda_driver_abi.hpp"
#include "recorder/storage/recording_file.hpp"
#include "recorder/support/containers.hpp"

namespace gpucore::recorder {

inline constexpr std::size_t max_range_length = 256;
inline constexpr std::size_t max_event_size =
    align_record_size(sizeof(format::LaunchEvent) + cuda_abi::max_parameter_size + max_range_length);

/// Live allocations of different layers can share an address. User-space addresses leave the top bits clear.
inline std::uint64_t make_allocation_key(std::uint64_t address, format::AllocationKind kind) {
  return address | static_cast<std::uint64_t>(get_allocation_layer(kind) + 1) << 62;
}

/// Receives every event in order as it leaves the ring, so it holds the state of the process at the ring's first event.
/// That keeps all bookkeeping off the path that records an event.
class RetainedStore {
 public:
  explicit RetainedStore(format::Header& header);

  /// Returns false if memory is exhausted.
  [[nodiscard]] bool add_event(const format::EventHeader& event);

  template <class Visitor>
  void for_each_live_allocation(Visitor visitor) const {
    live_allocations_.for_each([&](Position position) { visitor(get_allocation(position)); });
  }

 private:
  using Position = std::uint32_t;
  static constexpr Position no_position = ~Position{0};

  struct FreedAllocation {
    Position allocation, free;
  };

  bool add_allocation(const format::AllocationEvent& allocation);
  bool add_free(const format::AllocationEvent& free);
  bool add_graph_event(const format::EventHeader& event);
  bool collect_garbage_if_due(std::uint32_t added_size);

  /// Returns `no_position` if the region is full.
  Position store_record(const format::EventHeader& event);
  void release_record(Position position);

  const format::AllocationEvent& get_allocation(Position position) const {
    return *reinterpret_cast<const format::AllocationEvent*>(data_ + position);
  }

  format::Header& header_;
  std::byte* data_;
  /// The head of a list of padding records for each record size. The next position follows each record's header.
  std::array<Position, max_event_size / format::record_alignment + 1> free_lists_;
  HashMap<Position> live_allocations_;
  /// Those that a graph node may point into. Garbage collection drops the others.
  Vector<FreedAllocation> freed_allocations_;
  std::uint64_t last_node_sequence_ = 0;
  std::uint64_t size_until_collection_;
};

}  // namespace gpucore::recorder
