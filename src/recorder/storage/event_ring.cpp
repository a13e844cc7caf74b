#include "recorder/storage/event_ring.hpp"

#include <algorithm>
#include <new>

#include "formats/recording_environment.hpp"
#include "recorder/storage/graph_reachability.hpp"

namespace gpucore::recorder {

/// The batches in one lap of the ring.
constexpr std::uint64_t eviction_batch_count = 32;

static_assert(4 * max_event_size <= format::min_ring_size);

EventRing::EventRing(format::Header& header, RingEvictor& evictor)
    : write_pointer_(get_region_data(header, header.ring)), header_(header), data_(write_pointer_), evictor_(evictor) {}

[[gnu::noinline, gnu::cold]] bool EventRing::make_writable(std::uint32_t size) {
  if (header_.stop_reason != format::StopReason::none) return false;
  format::Region& ring = header_.ring;
  const std::uint64_t remaining_size = data_ + ring.capacity - write_pointer_;
  const std::uint64_t padding_size = size > remaining_size ? remaining_size : 0;
  const std::uint64_t batch_size = std::max<std::uint64_t>(size, ring.capacity / eviction_batch_count);
  const auto load_free_end = [&] {
    return std::atomic_ref(ring.begin).load(std::memory_order_acquire) + ring.capacity;
  };
  const std::uint64_t required_end = ring.end + padding_size + size;
  if (required_end > load_free_end()) evictor_.evict_until(ring.end + padding_size + batch_size - ring.capacity);
  if (evictor_.is_out_of_memory()) {
    stop(format::StopReason::out_of_memory);
    return false;
  }
  if (size > remaining_size) {
    if (padding_size != 0) {
      new (write_pointer_) format::RecordHeader{.size = static_cast<std::uint32_t>(padding_size)};
      publish(ring.end, ring.end + padding_size);
    }
    write_pointer_ = data_;
  }
  const std::uint64_t contiguous_size = data_ + ring.capacity - write_pointer_;
  writable_size_ = std::min({batch_size, contiguous_size, load_free_end() - ring.end});
  // The next batch is evicted while this one is written.
  const std::uint64_t next_batch_end = ring.end + 2 * batch_size;
  if (next_batch_end > load_free_end()) evictor_.request_eviction(next_batch_end - ring.capacity);
  return true;
}

bool EventRing::collect_live_allocations(Vector<format::AllocationEvent>& allocations) {
  const LockGuard guard(evictor_.get_lock());
  HashMap<const format::AllocationEvent*> live;
  bool has_memory = true;
  const auto add_allocation = [&](const format::AllocationEvent& allocation) {
    has_memory &=
        live.insert(make_allocation_key(allocation.address, allocation.allocation_kind), &allocation) != nullptr;
  };
  evictor_.get_retained_store().for_each_live_allocation(add_allocation);
  for (std::uint64_t position = header_.ring.begin; position < header_.ring.end;) {
    const format::EventHeader& event = get_event(position);
    position += event.header.size;
    if ((event.header.flags & format::call_failed) != 0 || get_graph_id(event) != 0) continue;
    const auto& allocation = as<format::AllocationEvent>(event);
    if (event.header.kind == format::RecordKind::allocation) add_allocation(allocation);
    if (event.header.kind == format::RecordKind::free) {
      live.erase(make_allocation_key(allocation.address, allocation.allocation_kind));
    }
  }
  live.for_each([&](const format::AllocationEvent* allocation) { has_memory &= allocations.push_back(*allocation); });
  return has_memory;
}

}  // namespace gpucore::recorder
