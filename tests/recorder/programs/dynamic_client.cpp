// A job that loads the driver at run time, as the CUDA runtime does. Its argument says how it finds the functions.
#include <dlfcn.h>
#include <unistd.h>

#include <cstdio>
#include <string_view>

#include "stand_in_driver.hpp"

int main(int /*argument_count*/, char** arguments) {
  const std::string_view method = arguments[1];
  if (method == "probe") {
    const bool is_found =
        dlsym(RTLD_DEFAULT, "cuInit") != nullptr || dlsym(dlopen(nullptr, RTLD_LAZY), "cuInit") != nullptr;
    std::printf("found=%d error=%d\n", is_found, dlerror() != nullptr);
    return 0;
  }
  void* const driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  auto* get_address = reinterpret_cast<decltype(&cuGetProcAddress_v2)>(dlsym(driver, "cuGetProcAddress_v2"));
  get_address("cuGetProcAddress", reinterpret_cast<void**>(&get_address), 13000, 0, nullptr);
  const auto find_function = [&]<class Function>(const char* exported_name, const char* name, Function*& function) {
    void* address = nullptr;
    if (method == "dlsym") address = dlsym(driver, exported_name);
    if (method != "dlsym") get_address(name, &address, 13000, method == "per_thread" ? 2 : 0, nullptr);
    function = reinterpret_cast<Function*>(address);
  };
  decltype(&cuInit) initialize = nullptr;
  decltype(&cuModuleGetFunction) get_function = nullptr;
  decltype(&cuMemAlloc_v2) allocate = nullptr;
  decltype(&cuLaunchKernel) launch = nullptr;
  find_function("cuInit", "cuInit", initialize);
  find_function("cuModuleGetFunction", "cuModuleGetFunction", get_function);
  find_function("cuMemAlloc_v2", "cuMemAlloc", allocate);
  find_function("cuLaunchKernel", "cuLaunchKernel", launch);

  int (*add_in_future_version)(int, int) = nullptr;
  get_address("cuMemAlloc", reinterpret_cast<void**>(&add_in_future_version), 99000, 0, nullptr);

  Handle function = nullptr;
  Address buffer = 0;
  int count = 0;
  double factor = 0;
  void* parameters[] = {&buffer, &count, &factor};
  if (initialize(0) != 0 || add_in_future_version(2, -2) != 0 || get_function(&function, nullptr, "scale") != 0 ||
      allocate(&buffer, 100) != 0 || launch(function, 1, 1, 1, 1, 1, 1, 0, nullptr, parameters, nullptr) != 0) {
    return 1;
  }
  execl("/bin/true", "true", nullptr);  // Leaves the recording behind.
}
