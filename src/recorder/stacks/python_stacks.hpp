// The calling thread's Python stack, read without the GIL: only a thread itself changes its frames.
#pragma once

#include <array>

#include "formats/cpython_layouts.hpp"
#include "recorder/storage/definition_table.hpp"
#include "recorder/support/loaded_modules.hpp"

namespace gpucore::recorder {

/// The address of a CPython structure.
using PythonObject = const std::byte*;

struct alignas(8) CapturedStack {
  DefinitionId id = 0;
  bool is_truncated = false;
  bool lacks_python_frames = false;  ///< Of a native stack: it has been seen while its thread ran no Python code.
};

class PythonStacks {
 public:
  /// Looks for CPython 3.10 to 3.15 in the process. It calls the dynamic linker, so no lock may be held.
  explicit PythonStacks(DefinitionTable& definitions);

  /// Returns the id 0 if the thread has no Python frames.
  CapturedStack capture_stack() { return capture_function_(*this); }

 private:
  /// One instance for each of `cpython::layouts`, in which the offsets are constants.
  template <std::size_t layout_index>
  [[gnu::hot]] static CapturedStack capture_with_layout(PythonStacks& stacks);

  /// Each step of a walk waits for a cache miss. Most frames are at the addresses that the previous walk visited, so
  /// those misses can overlap. An address may be stale, since a prefetch never faults.
  [[gnu::always_inline]] void prefetch_recent_frames() const {
    std::size_t group_index = 0;
    do {
#pragma GCC unroll 8
      for (std::size_t index = 0; index < prefetch_group_size; ++index) {
        __builtin_prefetch(recent_frames_[group_index + index]);
      }
      group_index += prefetch_group_size;
    } while (group_index < recent_frame_count_);
  }

  /// Returns false if `state` is not that of the calling thread under `layout_`.
  bool cache_thread_state(PythonObject state) const;

  CapturedStack define_stack(PythonObject frame, std::uint64_t hash);
  DefinitionId define_frame(PythonObject frame);
  DefinitionId define_string(PythonObject string);

  static constexpr std::size_t prefetch_group_size = 8;

  alignas(64) CapturedStack (*capture_function_)(PythonStacks&) = [](PythonStacks&) { return CapturedStack{}; };
  HashMap<CapturedStack, HugePageMemory> stacks_by_hash_;
  std::size_t recent_frame_count_ = 0;
  std::array<PythonObject, 8 * prefetch_group_size> recent_frames_{};
  DefinitionTable& definitions_;
  cpython::Layout layout_{};
  int (*is_initialized_)() = nullptr;
  PythonObject (*get_thread_state_)() = nullptr;
  int (*find_line_)(PythonObject code, int byte_offset) = nullptr;
  /// For free-threaded builds. Unlike PyCode_Addr2Line, it reads no monitoring data, which another thread may change.
  int (*find_location_)(PythonObject code, int byte_offset, int* line, int* column, int* end_line,
                        int* end_column) = nullptr;
  PythonObject code_type_ = nullptr;
  AddressRange static_data_;
  HashMap<DefinitionId> frames_by_hash_;
};

}  // namespace gpucore::recorder
