// Routes the job's driver calls through the hooks, however it finds a function: by linking, dlsym or cuGetProcAddress.
#include <algorithm>
#include <utility>

#include "formats/recording_environment.hpp"
#include "recorder/faults/profiler_deadlock.hpp"
#include "recorder/faults/sticky_error.hpp"
#include "recorder/hooks/copy_hooks.hpp"
#include "recorder/hooks/graph_hooks.hpp"
#include "recorder/hooks/launch_hooks.hpp"
#include "recorder/hooks/memory_hooks.hpp"
#include "recorder/hooks/node_hooks.hpp"
#include "recorder/hooks/synchronization_hooks.hpp"
#include "recorder/process_lifetime.hpp"
#include "recorder/support/dynamic_linker.hpp"
#include "recorder/support/loaded_modules.hpp"

namespace gpucore::recorder {
namespace {

using Word = std::uint64_t;

/// One name can have several targets: the next definition in the global scope, which is slot 0, and those that lookups
/// return. They differ when another preloaded library wraps the function, and sharing a slot would then make a cycle.
constexpr std::size_t target_slot_count = 4;

/// What a hook that runs before the recording starts is given in place of a DriverCall.
struct EarlyCall {
  void* target;
};

struct EntryPoint {
  const char* name;
  int version;
  Handle default_stream;
  void* (*get_thunk)(std::size_t slot);
};

enum class EntryIndex : std::size_t {
#define GPUCORE_ENTRY_POINT(name, ...) name,
#define GPUCORE_STREAM_ENTRY_POINTS(name, suffix, ...) name, name##_##suffix,
#include "recorder/hooks/entry_points.inc"
#undef GPUCORE_ENTRY_POINT
#undef GPUCORE_STREAM_ENTRY_POINTS
  count
};

/// The functions that frameworks call for each operation.
constexpr bool is_frequent(EntryIndex index) {
  using enum EntryIndex;
  return index == cuLaunchKernel || index == cuLaunchKernel_ptsz || index == cuLaunchKernelEx ||
         index == cuLaunchKernelEx_ptsz || index == cuMemcpyDtoDAsync_v2 || index == cuMemsetD8Async;
}

constexpr auto entry_count = static_cast<std::size_t>(EntryIndex::count);
constinit std::array<std::array<std::atomic<void*>, target_slot_count>, entry_count> entry_targets{};

const EntryPoint& get_entry_point(std::size_t index);

[[gnu::noinline, gnu::cold]] void* resolve_target(std::size_t index, std::size_t slot) {
  void* const target = find_hidden_symbol(get_entry_point(index).name, driver_soname);
  entry_targets[index][slot].store(target, std::memory_order_release);
  return target;
}

/// Returns null if no driver is loaded.
void* get_target(std::size_t index, std::size_t slot) {
  void* const target = entry_targets[index][slot].load(std::memory_order_acquire);
  return target != nullptr ? target : resolve_target(index, slot);
}

/// Returns a function that calls `target` through the hook of the entry point `index`, or `target` if no slot is left.
void* wrap_function(std::size_t index, void* target) {
  const EntryPoint& entry = get_entry_point(index);
  for (std::size_t slot = 1; slot < target_slot_count; ++slot) {
    void* current = nullptr;
    if (target == entry.get_thunk(slot)) break;
    if (entry_targets[index][slot].compare_exchange_strong(current, target) || current == target)
      return entry.get_thunk(slot);
  }
  return target;
}

Result intercept_initialization(const EarlyCall& call, unsigned flags) {
  const Result result = reinterpret_cast<Result (*)(unsigned)>(call.target)(flags);
  if (result == cuda_abi::success && !this_thread.is_intercepting) start_recording();
  return result;
}

/// A name stands for different signatures in different CUDA versions. A function is wrapped only if the driver returns
/// the same one for the version of a known entry point, so that a later signature is never given to a hook.
template <class... Status>
Result intercept_address_lookup(const EarlyCall& call, const char* name, void** function, int version,
                                std::uint64_t flags, Status... status) {
  const auto look_up = reinterpret_cast<Result (*)(const char*, void**, int, std::uint64_t, Status...)>(call.target);
  const bool was_intercepting = std::exchange(this_thread.is_intercepting, true);
  const Result result = look_up(name, function, version, flags, status...);
  const bool is_found = !was_intercepting && result == cuda_abi::success && *function != nullptr;
  const std::size_t length = is_found ? std::strlen(name) : 0;
  for (std::size_t index = 0; is_found && index < entry_count; ++index) {
    const EntryPoint& entry = get_entry_point(index);
    if (std::strncmp(entry.name, name, length) != 0 || std::strcspn(entry.name, "_") != length) continue;
    const bool is_per_thread = entry.default_stream == format::per_thread_stream;
    void* known_function = nullptr;
    look_up(name, &known_function,
            is_per_thread ? std::max(entry.version, cuda_abi::first_per_thread_version) : entry.version,
            is_per_thread ? cuda_abi::lookup_per_thread_stream : cuda_abi::lookup_legacy_stream, Status{}...);
    if (known_function != *function) continue;
    *function = wrap_function(index, *function);
    break;
  }
  this_thread.is_intercepting = was_intercepting;
  return result;
}

/// The function that the job calls for each slot of an entry point, with the signature that `hook` implies.
template <EntryIndex entry_index, auto hook>
struct Thunks;

template <EntryIndex entry_index, class Call, class... Arguments, Result (*hook)(const Call&, Arguments...)>
struct Thunks<entry_index, hook> {
  static constexpr auto index = static_cast<std::size_t>(entry_index);

  template <std::size_t slot>
  static Result call_slot(Arguments... arguments)
    requires(!is_frequent(entry_index))
  {
    return dispatch_out_of_line(get_target(index, slot), arguments...);
  }

  /// A job evicts this code from the caches between two calls, so it is one function, beside the other hot ones.
  template <std::size_t slot>
  [[gnu::hot, gnu::flatten]] static Result call_slot(Arguments... arguments)
    requires(is_frequent(entry_index))
  {
    return dispatch(get_target(index, slot), arguments...);
  }

  static void* get_thunk(std::size_t slot) {
    static_assert(target_slot_count == 4);
    constexpr std::array<Result (*)(Arguments...), target_slot_count> thunks{call_slot<0>, call_slot<1>, call_slot<2>,
                                                                             call_slot<3>};
    return reinterpret_cast<void*>(thunks[slot]);
  }

  [[gnu::noinline]] static Result dispatch_out_of_line(void* target, Arguments... arguments) {
    return dispatch(target, arguments...);
  }

  [[gnu::always_inline]] static Result dispatch(void* target, Arguments... arguments) {
    if (target == nullptr) [[unlikely]] {
      return cuda_abi::not_initialized;
    }
    if constexpr (std::is_same_v<Call, EarlyCall>) {
      return hook({target}, arguments...);
    } else {
      const auto forward = [=] { return reinterpret_cast<Result (*)(Arguments...)>(target)(arguments...); };
      const InterceptionScope scope;
      Recorder* const recorder = scope.get_recorder();
      if (recorder == nullptr) [[unlikely]] {
        return forward();
      }
      const EntryPoint& entry = get_entry_point(index);
      const auto invoke = [](const void* closure) { return (*static_cast<decltype(forward)*>(closure))(); };
      const Result result = hook({*recorder, entry.default_stream, invoke, &forward, target}, arguments...);
      if (result != cuda_abi::success) [[unlikely]] {
        report_if_sticky(*recorder, result, entry.name);
      }
      return result;
    }
  }
};

constexpr std::array<EntryPoint, entry_count> entry_points = {{
#define GPUCORE_ENTRY_POINT(name, version, ...) \
  {#name, version, format::legacy_stream, Thunks<EntryIndex::name, &__VA_ARGS__>::get_thunk},
#define GPUCORE_STREAM_ENTRY_POINTS(name, suffix, version, ...)                                          \
  GPUCORE_ENTRY_POINT(name, version, __VA_ARGS__){#name "_" #suffix, version, format::per_thread_stream, \
                                                  Thunks<EntryIndex::name##_##suffix, &__VA_ARGS__>::get_thunk},
#include "recorder/hooks/entry_points.inc"
#undef GPUCORE_ENTRY_POINT
#undef GPUCORE_STREAM_ENTRY_POINTS
}};

const EntryPoint& get_entry_point(std::size_t index) { return entry_points[index]; }

std::size_t find_entry_index(std::string_view name) {
  return std::ranges::find(entry_points, name, &EntryPoint::name) - entry_points.begin();
}

bool is_own_function(void* function) {
  return find_segment_range(reinterpret_cast<void*>(&is_own_function))
      .contains(reinterpret_cast<std::uintptr_t>(function));
}

void* look_up_entry_point(void* handle, const char* name) {
  const std::size_t index = find_entry_index(name);
  void* const function = get_next_dlsym()(handle, name);
  if (function == nullptr) return nullptr;
  if (is_own_function(function)) {
    // A job that probes for the driver must not find the recorder's export. The last lookup fails, and sets dlerror.
    if (get_target(index, 0) != nullptr) return function;
    void* const missing_function = get_system_dlsym()(RTLD_NEXT, name);
    asm volatile("");  // A tail call would search after the job's module instead.
    return missing_function;
  }
  return std::getenv(format::directory_variable) != nullptr ? wrap_function(index, function) : function;
}

}  // namespace

DlsymFunction* select_driver_dlsym(const char* name, const void* caller) {
  note_driver_lookup(name, caller);
  return find_entry_index(name) < entry_count ? look_up_entry_point : get_next_dlsym();
}

// Each exported function is a jump to its thunk for slot 0, since C++ cannot give a template's instance a C name.
#if defined(__x86_64__)
#define GPUCORE_JUMP_THROUGH(variable) "endbr64\n jmp *" variable "(%rip)\n"
#else
#define GPUCORE_JUMP_THROUGH(variable) \
  "hint #34\n adrp x16, " variable "\n ldr x16, [x16, :lo12:" variable "]\n br x16\n"
#endif

#define GPUCORE_ENTRY_POINT(name, version, ...)                                                 \
  extern "C" [[gnu::used]] constexpr auto gpucore_thunk_##name =                                \
      &Thunks<EntryIndex::name, &__VA_ARGS__>::call_slot<0>;                                    \
  asm(".pushsection .text\n .balign 16\n .globl " #name "\n .type " #name ", %function\n" #name \
      ":\n" GPUCORE_JUMP_THROUGH("gpucore_thunk_" #name) ".size " #name ", . - " #name "\n .popsection");
#define GPUCORE_STREAM_ENTRY_POINTS(name, suffix, ...) \
  GPUCORE_ENTRY_POINT(name, __VA_ARGS__) GPUCORE_ENTRY_POINT(name##_##suffix, __VA_ARGS__)
#include "recorder/hooks/entry_points.inc"  // NOLINT(readability-duplicate-include)
#undef GPUCORE_ENTRY_POINT
#undef GPUCORE_STREAM_ENTRY_POINTS

}  // namespace gpucore::recorder
