// The thread-local variables that frequent events read, in one cache line and behind one entry of the GOT.
#pragma once

#include <pthread.h>

#include "recorder/support/loaded_modules.hpp"

namespace gpucore::recorder {

struct alignas(64) ThreadState {
  /// Whether the thread is inside an intercepted call. A nested one, made by the driver or by another preloaded
  /// library, is only forwarded.
  bool is_intercepting;
  bool is_native;  ///< Its last event had no Python frames, as on PyTorch's autograd thread.
  /// From 3.11, the main thread's state is in the interpreter's data segment. It is never freed, so it needs no lookup.
  bool is_python_state_static;
  std::uint32_t id;                   ///< 0 before its first event.
  std::size_t requested_tensor_size;  ///< The argument of its current call of PyTorch's CUDA allocator, or 0.
  const std::byte* python_state;  ///< The last PyThreadState in which `handle` was found, which confirms the layout.
  pthread_t handle;               ///< Set with `python_state`.
  AddressRange stack_bounds;      ///< Empty before its first native stack.
};

inline constinit thread_local ThreadState this_thread{};

}  // namespace gpucore::recorder
