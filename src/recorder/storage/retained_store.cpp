#include "recorder/storage/retained_store.hpp"

#include <algorithm>
#include <bit>

#include "recorder/storage/graph_reachability.hpp"

namespace gpucore::recorder {
namespace {

/// A collection visits the whole region, so it waits for as many new bytes as half of those that survived the last one.
constexpr std::uint64_t min_collection_interval = 256 << 10;
constexpr std::uint64_t max_collection_interval = 4 << 20;

}  // namespace

RetainedStore::RetainedStore(format::Header& header)
    : header_(header),
      data_(get_region_data(header, header.retained)),
      size_until_collection_(min_collection_interval) {
  free_lists_.fill(no_position);
}

bool RetainedStore::add_event(const format::EventHeader& event) {
  if ((event.header.flags & format::call_failed) != 0) return true;
  if (get_graph_id(event) != 0) return add_graph_event(event);
  if (event.header.kind == format::RecordKind::allocation) return add_allocation(as<format::AllocationEvent>(event));
  if (event.header.kind == format::RecordKind::free) return add_free(as<format::AllocationEvent>(event));
  return true;
}

bool RetainedStore::add_allocation(const format::AllocationEvent& allocation) {
  const std::uint64_t key = make_allocation_key(allocation.address, allocation.allocation_kind);
  if (const Position* replaced = live_allocations_.find(key)) {
    release_record(*replaced);
    live_allocations_.erase(key);
  }
  const Position position = store_record(allocation.event);
  return position == no_position || live_allocations_.insert(key, position) != nullptr;
}

bool RetainedStore::add_free(const format::AllocationEvent& free) {
  Position free_position = no_position;
  std::uint64_t address = free.address;
  do {
    const std::uint64_t key = make_allocation_key(address, free.allocation_kind);
    const Position* const entry = live_allocations_.find(key);
    if (entry == nullptr) break;
    const Position position = *entry;
    live_allocations_.erase(key);
    const format::AllocationEvent& allocation = get_allocation(position);
    address += std::max<std::uint64_t>(allocation.size, 1);
    const bool precedes_node = allocation.event.sequence < last_node_sequence_;
    if (precedes_node && free_position == no_position) free_position = store_record(free.event);
    if (!precedes_node || free_position == no_position) {
      release_record(position);
    } else if (!freed_allocations_.push_back({position, free_position})) {
      return false;
    }
  } while (free.allocation_kind == format::AllocationKind::mapping && address - free.address < free.size);
  return free_position == no_position || collect_garbage_if_due(2 * sizeof free);
}

bool RetainedStore::add_graph_event(const format::EventHeader& event) {
  if (event.header.kind != format::RecordKind::graph) last_node_sequence_ = event.sequence;
  store_record(event);
  return collect_garbage_if_due(event.header.size);
}

[[gnu::noinline]] bool RetainedStore::collect_garbage_if_due(std::uint32_t added_size) {
  if (size_until_collection_ > added_size) {
    size_until_collection_ -= added_size;
    return true;
  }
  GraphReachability reachability({data_, header_.retained.end});
  if (!reachability.mark_live_graphs()) return false;
  const auto kept_end =
      std::remove_if(freed_allocations_.begin(), freed_allocations_.end(), [&](FreedAllocation freed) {
        return !reachability.has_pointer_into(get_allocation(freed.allocation),
                                              get_allocation(freed.free).event.sequence);
      });
  freed_allocations_.truncate(kept_end);
  for (const FreedAllocation& freed : freed_allocations_) {
    reachability.mark(freed.allocation);
    reachability.mark(freed.free);
  }
  live_allocations_.for_each([&](Position position) { reachability.mark(position); });

  std::uint64_t surviving_size = 0;
  for (Position position = 0; position < header_.retained.end;) {
    const format::RecordHeader record = *reinterpret_cast<const format::RecordHeader*>(data_ + position);
    if (reachability.is_marked(position)) {
      surviving_size += record.size;
    } else if (record.kind != format::RecordKind::padding) {
      release_record(position);
    }
    position += record.size;
  }
  size_until_collection_ = std::clamp(surviving_size / 2, min_collection_interval, max_collection_interval);
  return true;
}

RetainedStore::Position RetainedStore::store_record(const format::EventHeader& event) {
  format::Region& region = header_.retained;
  const std::uint32_t size = event.header.size;
  Position& free_list = free_lists_[size / format::record_alignment];
  Position position = free_list;
  if (position != no_position) {
    std::memcpy(&free_list, data_ + position + sizeof event.header, sizeof free_list);
  } else if (size <= region.capacity - region.end) {
    position = region.end;
  } else {
    set_header_flag(header_, format::retained_overflowed);
    return no_position;
  }
  // The record stays padding, or beyond the region's end, until it is complete.
  std::memcpy(data_ + position + sizeof event.header, &event.sequence, size - sizeof event.header);
  publish(*reinterpret_cast<std::uint64_t*>(data_ + position), std::bit_cast<std::uint64_t>(event.header));
  if (position == region.end) publish(region.end, region.end + size);
  return position;
}

void RetainedStore::release_record(Position position) {
  auto& record = *reinterpret_cast<format::RecordHeader*>(data_ + position);
  record.kind = format::RecordKind::padding;
  Position& free_list = free_lists_[record.size / format::record_alignment];
  publish(*reinterpret_cast<Position*>(&record + 1), free_list);
  free_list = position;
}

}  // namespace gpucore::recorder
