// The ring region: the latest events.
#pragma once

#include "recorder/storage/recording_file.hpp"
#include "recorder/storage/ring_evictor.hpp"
#include "recorder/support/loaded_modules.hpp"

namespace gpucore::recorder {

inline void prefetch_for_write(const std::byte* address) {
#if defined(__x86_64__)
  asm volatile("prefetchw %0" : : "m"(*address));  // For baseline x86-64, the builtin only prefetches for a read.
#else
  __builtin_prefetch(address, 1);
#endif
}

/// The caller serialises all calls.
class EventRing {
 public:
  /// `evictor` may be constructed later.
  EventRing(format::Header& header, RingEvictor& evictor);

  /// Makes `size` contiguous bytes writable at `get_record()`. Returns false if the recording has stopped. `size` is
  /// aligned, and at most `max_event_size`.
  bool reserve(std::uint32_t size) {
    if (size <= writable_size_) [[likely]] {
      return true;
    }
    return make_writable(size);
  }

  std::byte* get_record() const { return write_pointer_; }

  /// Publishes the reserved record, and returns its position.
  std::uint64_t commit(std::uint32_t size) {
    const std::uint64_t position = header_.ring.end;
    publish(header_.ring.end, position + size);
    // A lap of the ring takes far longer than a line stays in the cache, and the job's next atomic instruction would
    // wait for each store that misses. A prefetch past the ring's end does not fault.
    const std::uintptr_t prefetch_address = reinterpret_cast<std::uintptr_t>(write_pointer_) + prefetch_distance;
    for (std::uint32_t offset = 0; offset < size; offset += cache_line_size) {
      prefetch_for_write(to_pointer(prefetch_address + offset));
    }
    write_pointer_ += size;
    writable_size_ -= size;
    return position;
  }

  /// Makes every later `reserve` fail.
  void stop(format::StopReason reason) {
    header_.stop_reason = reason;
    writable_size_ = 0;
  }

  /// Calls `visitor(event)` unless the event at `position` has left the ring.
  template <class Visitor>
  void visit_event(std::uint64_t position, Visitor visitor) {
    const LockGuard guard(evictor_.get_lock());
    if (position >= header_.ring.begin && position < header_.ring.end) visitor(get_event(position));
  }

  /// Appends the allocations that are live now to `allocations`. Returns false if memory is exhausted.
  [[nodiscard]] bool collect_live_allocations(Vector<format::AllocationEvent>& allocations);

 private:
  static constexpr std::uint32_t cache_line_size = 64, prefetch_distance = 4096;

  format::EventHeader& get_event(std::uint64_t position) const {
    return *reinterpret_cast<format::EventHeader*>(data_ + position % header_.ring.capacity);
  }

  bool make_writable(std::uint32_t size);

  std::byte* write_pointer_;
  std::uint64_t writable_size_ = 0;  ///< Contiguous bytes at `write_pointer_` that hold no event.
  format::Header& header_;
  std::byte* data_;
  RingEvictor& evictor_;
};

}  // namespace gpucore::recorder
