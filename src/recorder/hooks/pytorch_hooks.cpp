#include "recorder/hooks/pytorch_hooks.hpp"

#include <utility>

#include "formats/pytorch_abi.hpp"
#include "recorder/recorder.hpp"
#include "recorder/support/dynamic_linker.hpp"
#include "recorder/support/loaded_modules.hpp"

namespace gpucore::recorder {
namespace {

using AllocateMethod = pytorch_abi::DataPointer(void* allocator, std::size_t size);
constinit std::atomic<AllocateMethod*> original_allocate = nullptr;

[[gnu::hot]] pytorch_abi::DataPointer allocate_tensor(void* allocator, std::size_t size) {
  this_thread.requested_tensor_size = size;
  return original_allocate.load(std::memory_order_acquire)(allocator, size);
}

/// Returns the slot of `allocate` in the virtual table of PyTorch's native caching allocator, or null.
AllocateMethod** find_allocate_slot() {
  void* const library = find_loaded_library(pytorch_abi::cuda_library);
  void**** variable = nullptr;
  if (library == nullptr || !resolve_symbol(variable, library, pytorch_abi::allocator_variable) ||
      *variable == nullptr) {
    return nullptr;
  }
  void** const virtual_table = **variable;
  const auto* const type_info = static_cast<const char* const*>(virtual_table[-1]);
  if (type_info == nullptr || std::strstr(type_info[1], pytorch_abi::native_allocator_class) == nullptr) return nullptr;
  return reinterpret_cast<AllocateMethod**>(&virtual_table[pytorch_abi::allocate_slot]);
}

[[gnu::noinline, gnu::hot, gnu::flatten]] void record_tensor(const void* address, std::int64_t size_change,
                                                             int device) {
  const InterceptionScope scope;
  Recorder* const recorder = scope.get_recorder();
  if (recorder == nullptr) [[unlikely]] {
    return;
  }
  const auto make_event = [&] {
    const auto block_size = static_cast<std::uint64_t>(std::abs(size_change));
    auto kind = format::RecordKind::free;
    std::uint16_t flags = 0;
    std::uint64_t size = 0;
    if (size_change > 0) {
      // A request that failed leaves its size behind, and raw_alloc makes none. No block is twice its rounded request.
      kind = format::RecordKind::allocation;
      size = std::exchange(this_thread.requested_tensor_size, 0);
      if (size == 0 || size > block_size || block_size / 2 > size + pytorch_abi::max_unsplit_remainder) [[unlikely]] {
        flags = format::size_is_rounded;
        size = block_size;
      }
    }
    return format::AllocationEvent{.event = make_event_header(kind, device, flags),
                                   .address = reinterpret_cast<std::uintptr_t>(address),
                                   .size = size,
                                   .block_size = block_size,
                                   .stream = 0,  // With every member given, GCC does not clear the record first.
                                   .graph = 0,
                                   .allocation_kind = format::AllocationKind::tensor,
                                   .reserved = 0};
  };
  const LockGuard guard(recorder->lock);
  recorder->emplace_locked(make_event, StackSelection::python_or_native, 0, [](std::byte*) {});
}

using ReportFunction = void(void* address, std::int64_t size_change, std::size_t allocated_size,
                            std::size_t reserved_size, pytorch_abi::Device device);
ReportFunction resolve_and_report;
constinit std::atomic<ReportFunction*> original_report = resolve_and_report;

[[gnu::cold]] void resolve_and_report(void* address, std::int64_t size_change, std::size_t allocated_size,
                                      std::size_t reserved_size, pytorch_abi::Device device) {
  auto* const original = reinterpret_cast<ReportFunction*>(
      find_hidden_symbol(GPUCORE_PYTORCH_REPORT_MEMORY_USAGE, pytorch_abi::core_library));
  if (active_recorder != nullptr) intercept_pytorch_allocator();
  if (original == nullptr) return;
  original_report.store(original, std::memory_order_relaxed);
  original(address, size_change, allocated_size, reserved_size, device);
}

}  // namespace

[[gnu::cold]] void intercept_pytorch_allocator() {
  if (original_allocate != nullptr) return;
  AllocateMethod** const slot = find_allocate_slot();
  if (slot == nullptr) return;
  AllocateMethod* unset = nullptr;
  if (original_allocate.compare_exchange_strong(unset, __atomic_load_n(slot, __ATOMIC_RELAXED))) {
    replace_function_pointer(reinterpret_cast<void**>(slot), reinterpret_cast<void*>(&allocate_tensor));
  }
}

GPUCORE_EXPORT void report_memory_usage(void* address, std::int64_t size_change, std::size_t allocated_size,
                                        std::size_t reserved_size,
                                        pytorch_abi::Device device) asm(GPUCORE_PYTORCH_REPORT_MEMORY_USAGE);

[[gnu::hot]] void report_memory_usage(void* address, std::int64_t size_change, std::size_t allocated_size,
                                      std::size_t reserved_size, pytorch_abi::Device device) {
  original_report.load(std::memory_order_relaxed)(address, size_change, allocated_size, reserved_size, device);
  if (device.type == pytorch_abi::cuda_device_type && address != nullptr) [[likely]] {
    record_tensor(address, size_change, device.index);
  }
}

}  // namespace gpucore::recorder
