// The contexts that the job has used, with their devices.
#pragma once

#include <array>
#include <atomic>

#include "formats/recording.hpp"
#include "recorder/driver.hpp"

namespace gpucore::recorder {

struct Recorder;

enum class FlushKernelState { unloaded, loading, ready, unavailable };

struct ContextState {
  std::atomic<Handle> handle;  ///< 0 in an unused entry.
  int device;

  std::atomic<FlushKernelState> flush_kernel_state;
  Handle flush_kernel, flush_stream;
  /// The one stream that has been given kernels since the last flush, `several_streams`, or 0.
  std::atomic<Handle> unflushed_stream;
  std::atomic<bool> has_flush_timed_out;  ///< The last kernel that was waited for in `flush_stream` did not finish.
};

inline constexpr Handle several_streams = ~Handle{0};

class ContextTable {
 public:
  explicit ContextTable(Recorder& recorder) : recorder_(recorder) {}

  /// Returns null if the thread has no current context, or the table is full.
  ContextState* find_current_context();
  int find_current_device() { return get_device(find_current_context()); }
  static int get_device(const ContextState* context) {
    return context != nullptr ? context->device : recording_format::no_device;
  }

  /// Returns null if `handle` is unknown. The handle 0 finds an unused entry.
  ContextState* find_entry(Handle handle);

  /// Adds the DeviceDefinition of `device` unless it exists.
  void define_device(int device);

 private:
  ContextState* add_current_context(Handle handle);

  Recorder& recorder_;
  std::atomic<std::uint64_t> defined_device_mask_ = 0;

 public:
  std::array<ContextState, 128> entries{};  ///< Last, so that a lookup reads only the table's first lines.
};

}  // namespace gpucore::recorder
