#include "recorder/process_lifetime.hpp"

#include <pthread.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <new>

#include "recorder/faults/assertion_capture.hpp"
#include "recorder/faults/fault_flush.hpp"
#include "recorder/faults/in_process_server.hpp"
#include "recorder/faults/profiler_deadlock.hpp"
#include "recorder/faults/sticky_error.hpp"
#include "recorder/hooks/pytorch_hooks.hpp"
#include "recorder/recorder.hpp"
#include "recorder/snapshot_requests.hpp"
#include "recorder/support/dynamic_linker.hpp"

namespace gpucore::recorder {
namespace {

enum class StartState { not_started, starting, finished };
constinit std::atomic<StartState> start_state = StartState::not_started;

/// A bound on the wait for another thread's start, which needs the dynamic linker's lock. The waiting thread holds that
/// lock if it calls cuInit from a library's constructor.
constexpr long start_poll_interval_us = 1000, start_poll_count = 2000;

/// The child of a fork must not write to its parent's file, and its copy of the lock may be held.
void detach_after_fork() {
  if (Recorder* recorder = active_recorder.exchange(nullptr)) unmap_recording_file(recorder->header);
  start_state = StartState::not_started;
  this_thread.id = 0;
  reset_error_state();
}

void create_recorder() {
  PathBuffer path;
  if (!format_recording_path(path)) return;
  static constinit bool has_fork_handler = false;
  if (!has_fork_handler && pthread_atfork(nullptr, nullptr, detach_after_fork) != 0) return;
  has_fork_handler = true;
  void* const storage = std::aligned_alloc(alignof(Recorder), sizeof(Recorder));
  format::Header* const header = storage != nullptr ? create_recording_file(path) : nullptr;
  if (header == nullptr) return std::free(storage);
  HugePageMemory::initialize();
  auto* const recorder = new (storage) Recorder(*header, path);
  configure_fault_flush(*recorder);
  // Under Yama, this lets the dump's receiver and the crash handler, which are descendants, read the process's memory.
  prctl(PR_SET_PTRACER, getpid());
  active_recorder = recorder;
  capture_assertion_messages(recorder->driver);
  watch_attached_profiler();
  start_in_process_server(*recorder);
  start_stack_request_thread(*recorder);
}

/// Async-signal-safe. Other threads may still record, so the file stays mapped.
[[gnu::destructor]] void remove_recording() {
  const Recorder* const recorder = active_recorder;
  const bool is_own = recorder != nullptr && recorder->header.process_id == static_cast<std::uint32_t>(getpid());
  if (is_own && !has_unsaved_error()) unlink(recorder->path.data());
}

using ExitFunction = void(int);
constinit ExitFunction* next_exit = nullptr;

/// dlsym is not async-signal-safe, so the lookup cannot wait for the call.
[[gnu::constructor]] void resolve_next_exit() { resolve_symbol(next_exit, RTLD_NEXT, "_exit"); }

}  // namespace

void start_recording() {
  if (auto state = StartState::not_started; start_state.compare_exchange_strong(state, StartState::starting)) {
    create_recorder();
    start_state = StartState::finished;
  }
  for (long count = 0; start_state == StartState::starting && count < start_poll_count; ++count) {
    sleep_microseconds(start_poll_interval_us);
  }
  if (active_recorder != nullptr) intercept_pytorch_allocator();
}

}  // namespace gpucore::recorder

/// Python's multiprocessing workers end with _exit, which runs no destructors.
GPUCORE_EXPORT void _exit(int status) {  // NOLINT(bugprone-reserved-identifier)
  gpucore::recorder::remove_recording();
  if (gpucore::recorder::next_exit != nullptr) gpucore::recorder::next_exit(status);
  while (true) syscall(SYS_exit_group, status);
}

GPUCORE_EXPORT int dlclose(void* library) noexcept {
  using namespace gpucore::recorder;
  const int result = reinterpret_cast<int (*)(void*)>(get_system_dlsym()(RTLD_NEXT, "dlclose"))(library);
  if (Recorder* recorder = active_recorder) {
    const LockGuard guard(recorder->lock);
    recorder->stacks.invalidate_unloaded_modules();
  }
  return result;
}
