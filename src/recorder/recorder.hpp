// The state of the process's recording, and the one path by which events are appended to it.
#pragma once

#include <new>

#include "recorder/context_table.hpp"
#include "recorder/driver.hpp"
#include "recorder/stacks/stack_capture.hpp"
#include "recorder/storage/definition_table.hpp"
#include "recorder/storage/event_ring.hpp"
#include "recorder/support/spin_lock.hpp"
#include "recorder/thread_state.hpp"

namespace gpucore::recorder {

/// The position of an event in the ring.
using EventPosition = std::uint64_t;
inline constexpr EventPosition no_event = UINT64_MAX;

struct GraphState {
  format::GraphId id;
  std::uint64_t replay_count;
};

struct FunctionState {
  DefinitionId definition;
  std::uint16_t parameter_size;
  bool has_parameter_layout;
  bool is_nccl;
  std::uint16_t padding_offset, padding_size;         ///< A range with every byte that belongs to no parameter.
  std::uint32_t first_extent_index, parameter_count;  ///< In Recorder::parameter_extents.
  alignas(8) std::array<format::ParameterExtent,
                        4> first_extents;  ///< A copy, in the same cache line as the rest and the key.
};
static_assert(sizeof(Handle) + sizeof(FunctionState) == 64);

/// Lives until the process ends. No driver function and no dlsym may be called while `lock` is held.
struct alignas(4096) Recorder {
  Recorder(format::Header& mapped_header, const PathBuffer& file_path);

  /// Appends the result of `make_event()`, which is constructed in the ring, and completes its header but for the kind,
  /// flags and device. `write_trailer(data)` writes all `trailer_size` bytes that follow it. `lock` must be held.
  template <class EventFactory, class TrailerWriter>
  [[gnu::always_inline]] EventPosition emplace_locked(EventFactory make_event, StackSelection selection,
                                                      std::size_t trailer_size, TrailerWriter write_trailer) {
    using Event = decltype(make_event());
    const std::uint32_t size = align_record_size(sizeof(Event) + trailer_size);
    if (!ring.reserve(size)) [[unlikely]] {
      return no_event;
    }
    if (selection != StackSelection::python_or_native || header.event_count % format::max_events_per_timestamp == 0 ||
        this_thread.id == 0) [[unlikely]] {
      update_time_and_thread_id();
    }
    const std::uint64_t sequence = header.event_count + 1, time_ns = last_time_ns;
    const std::uint32_t thread_id = this_thread.id;
    std::atomic_ref(header.event_count).store(sequence, std::memory_order_relaxed);

    // No call or load comes between these stores, so the compiler stores each field once.
    std::byte* const data = ring.get_record();
    format::EventHeader& event = (new (data) Event(make_event()))->event;
    event.header.size = size;
    event.sequence = sequence;
    event.time_ns = time_ns;
    event.thread_id = thread_id;
    if (trailer_size != 0) [[likely]] {
      std::memset(data + size - format::record_alignment, 0, format::record_alignment);
      write_trailer(data + sizeof(Event));
    }
    stacks.capture_stacks(selection, event);
    return ring.commit(size);
  }

  template <class Event>
  [[gnu::always_inline]] EventPosition append_locked(const Event& event, StackSelection selection) {
    return emplace_locked([&] { return event; }, selection, 0, [](std::byte*) {});
  }

  template <class Event>
  [[gnu::always_inline]] EventPosition append(const Event& event, StackSelection selection) {
    const LockGuard guard(lock);
    return append_locked(event, selection);
  }

  /// Sets `call_failed` in an event that was recorded before its call.
  void mark_failed(EventPosition position);

  /// Ends the recording of events. `lock` must be held.
  void stop(format::StopReason reason) { ring.stop(reason); }

  // The members that every event reads come first, in one page and in as few cache lines as possible.
  format::Header& header;
  SpinLock lock;
  std::atomic<bool> has_pool_memory = false;
  std::atomic<unsigned> active_capture_count = 0;
  std::uint64_t last_time_ns = 0;
  EventRing ring;
  /// Changes with each kernel or graph that the job launches, if faults are flushed. Concurrent increments may be
  /// merged.
  std::atomic<std::uint64_t> submission_count = 0;
  HashMap<FunctionState, HugePageMemory> functions_by_handle;
  /// A dense copy of the layouts in the functions' definitions, which lie pages apart between the names.
  Vector<format::ParameterExtent> parameter_extents;
  DefinitionTable definitions;
  StackCapture stacks;
  const Driver driver;
  ContextTable contexts;

  HashMap<std::uint32_t> extent_indexes_by_definition;
  HashMap<DefinitionId> function_names_by_handle;  ///< Only for a driver without cuFuncGetName.
  HashMap<GraphState> graphs_by_handle;
  HashMap<format::GraphId> graphs_by_node;
  format::GraphId last_graph_id = 0;
  const PathBuffer path;
  alignas(64) RingEvictor evictor;

 private:
  void update_time_and_thread_id();
};

inline format::EventHeader make_event_header(format::RecordKind kind, int device, std::uint16_t flags = 0) {
  return {.header = {0, kind, flags},
          .sequence = 0,  // With every member given, GCC does not clear the record first.
          .time_ns = 0,
          .thread_id = 0,
          .device = device,
          .python_stack = 0,
          .native_stack = 0};
}

inline constinit std::atomic<Recorder*> active_recorder = nullptr;

/// Marks the thread as inside an intercepted call. The recorder is null if the call must only be forwarded.
class InterceptionScope {
 public:
  InterceptionScope() : recorder_(active_recorder.load(std::memory_order_acquire)) {
    if (this_thread.is_intercepting) [[unlikely]] {
      recorder_ = nullptr;
    }
    if (recorder_ != nullptr) this_thread.is_intercepting = true;
  }
  InterceptionScope(const InterceptionScope&) = delete;
  InterceptionScope& operator=(const InterceptionScope&) = delete;
  ~InterceptionScope() {
    if (recorder_ != nullptr) this_thread.is_intercepting = false;
  }

  Recorder* get_recorder() const { return recorder_; }

 private:
  Recorder* recorder_;
};

}  // namespace gpucore::recorder
