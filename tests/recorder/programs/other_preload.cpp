// A preloaded library in the manner of a GPU quota tool. It wraps cuMemAlloc, which it finds through the driver's
// handle, and getppid, which it finds through RTLD_NEXT.
#include <dlfcn.h>
#include <unistd.h>

#include <cstdio>

#include "stand_in_driver.hpp"

extern "C" int cuMemAlloc_v2(Address* address, std::size_t size) {  // NOLINT(readability-identifier-naming)
  dprintf(STDOUT_FILENO, "wrapped cuMemAlloc\n");
  void* const driver = dlopen("libcuda.so.1", RTLD_LAZY);
  return reinterpret_cast<decltype(&cuMemAlloc_v2)>(dlsym(driver, "cuMemAlloc_v2"))(address, size);
}

extern "C" pid_t getppid() noexcept {
  dprintf(STDOUT_FILENO, "wrapped getppid\n");
  return reinterpret_cast<decltype(&getppid)>(dlsym(RTLD_NEXT, "getppid"))();
}
