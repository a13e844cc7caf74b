// The names and layouts of PyTorch 2's allocators that the recorder relies on.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

/// c10::reportMemoryUsageToProfiler(void*, long, size_t, size_t, c10::Device). The CUDA caching allocator calls it for
/// every block, with a negative size when it is released.
#define GPUCORE_PYTORCH_REPORT_MEMORY_USAGE "_ZN3c1027reportMemoryUsageToProfilerEPvlmmNS_6DeviceE"

namespace gpucore::pytorch_abi {

inline constexpr const char* core_library = "libc10.so";
inline constexpr const char* cuda_library = "libc10_cuda.so";

/// c10::cuda::CUDACachingAllocator::allocator, which points at the allocator in use.
inline constexpr const char* allocator_variable = "_ZN3c104cuda20CUDACachingAllocator9allocatorE";
inline constexpr const char* native_allocator_class = "22NativeCachingAllocator";

/// c10::Allocator declares its destructor, which takes two slots, and then `DataPtr allocate(size_t)`.
inline constexpr std::size_t allocate_slot = 2;

/// A large block is not split if at most this much would remain.
inline constexpr std::size_t max_unsplit_remainder = 1 << 20;

/// c10::DataPtr. It cannot be copied, so a function constructs it directly in its caller's storage.
struct DataPointer {
  DataPointer(const DataPointer&) = delete;
  std::array<void*, 4> members;
};

/// c10::Device
struct Device {
  std::int8_t type, index;
};
inline constexpr std::int8_t cuda_device_type = 1;

}  // namespace gpucore::pytorch_abi
