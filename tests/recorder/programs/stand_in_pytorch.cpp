// A libc10.so and a libc10_cuda.so, with the symbols and the class layout of PyTorch's caching allocator.
#include <atomic>
#include <cstddef>
#include <cstdint>

// NOLINTBEGIN(readability-identifier-naming)
namespace c10 {

struct Device {
  std::int8_t type, index;
};

struct DataPtr {
  DataPtr(char* start) : address(start) {}
  DataPtr(const DataPtr&) = delete;
  char* address;
};

struct Allocator {
  virtual ~Allocator() = default;
  virtual DataPtr allocate(std::size_t size) = 0;
};

extern int report_count;
void reportMemoryUsageToProfiler(void*, long, std::size_t, std::size_t, Device);

#ifdef STAND_IN_CORE_LIBRARY

int report_count = 0;
void reportMemoryUsageToProfiler(void*, long, std::size_t, std::size_t, Device) { ++report_count; }

#else

namespace cuda::CUDACachingAllocator {

static char segment[4096];

struct NativeCachingAllocator : Allocator {
  DataPtr allocate(std::size_t size) override {
    if (size > sizeof segment) throw size;
    reportMemoryUsageToProfiler(segment, 1024, 0, 0, {1, 3});
    return segment;
  }
};

std::atomic<Allocator*> allocator = new NativeCachingAllocator;

}  // namespace cuda::CUDACachingAllocator

/// Fails to allocate a large tensor, and allocates and frees one of 1,000 bytes. Returns how many reports PyTorch saw.
extern "C" int use_tensors() {
  c10::Allocator* const allocator = c10::cuda::CUDACachingAllocator::allocator;
  try {
    allocator->allocate(1 << 30);
  } catch (std::size_t) {
    const c10::DataPtr tensor = allocator->allocate(1000);
    c10::reportMemoryUsageToProfiler(tensor.address, -1024, 0, 0, {1, 3});
    c10::reportMemoryUsageToProfiler(tensor.address, 64, 0, 0, {0, -1});
  }
  return c10::report_count;
}

#endif

}  // namespace c10
// NOLINTEND(readability-identifier-naming)
