// A libcuda.so.1 that runs nothing. It hands out handles and addresses, and simulates capture and faults.
#include "stand_in_driver.hpp"

#include <sys/prctl.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string_view>
#include <thread>

namespace {

constexpr int invalid_value = 1, not_ready = 600, illegal_address = 700, launch_failed = 719;

std::atomic<std::uintptr_t> last_handle = 0x10000;
std::atomic<Address> next_address = 0x7e0000000000, first_valid_address = 0;
std::atomic<int> sticky_error = 0, unreported_error = 0;
std::atomic<Handle> capturing_stream = nullptr;
/// The recorder's own stream, in which a full GPU runs nothing.
std::atomic<Handle> created_stream = nullptr;
std::atomic<bool> has_queued_kernel = false;
Handle captured_graph = nullptr, last_captured_node = nullptr;

/// A function's handle points at its name. Unloading the module makes the handles available again.
std::array<std::array<char, 64>, 32> function_names;
std::atomic<std::size_t> function_count = 1;

Handle make_handle() { return reinterpret_cast<Handle>(last_handle += 64); }  // NOLINT(performance-no-int-to-ptr)

int create_handle(Handle* handle) {
  *handle = make_handle();
  return 0;
}

int allocate_memory(Address* address, std::size_t size) {
  *address = next_address.fetch_add((size + 511) / 512 * 512);
  return sticky_error;
}

/// Returns whether the work was captured.
bool capture_work(Handle stream) {
  if (stream == nullptr || stream != capturing_stream) return false;
  last_captured_node = make_handle();
  return true;
}

void (*profiler_callback)() = nullptr;
std::atomic<bool> is_device_halted = false;

/// With a profiler attached, the event thread notifies it of the fault before the job is given the error.
void raise_fault() {
  if (profiler_callback == nullptr) {
    sticky_error = illegal_address;
    return;
  }
  is_device_halted = true;
  std::thread([] {
    prctl(PR_SET_NAME, "cuda-EvtHandlr");
    profiler_callback();
    sticky_error = illegal_address;
    is_device_halted = std::getenv("STAND_IN_LOSES_WAKEUP") != nullptr;
  }).detach();
}

/// The real driver also prints each message in pieces.
void raise_assertion() {
  std::fprintf(stderr, "%s\n%s", "an unrelated warning", "kernel.cu");
  for (int thread = 3; thread < 5; ++thread) {
    std::fprintf(stderr, ":%u: f: block: [0,0,0], thread: [%d", 7, thread);
    std::fprintf(stderr, ",0,0] Assertion `%s` failed.\n", "i < n");
  }
  sticky_error = launch_failed;
}

int launch_kernel(Handle function, unsigned grid_x, Handle stream) {
  if (grid_x == 0) return invalid_value;
  if (sticky_error != 0 || capture_work(stream)) return sticky_error;
  if (stream == created_stream) has_queued_kernel = true;
  if (unreported_error != 0) sticky_error = unreported_error.load();
  const std::string_view name = static_cast<const char*>(function);
  if (name == faulting_load_kernel) raise_fault();
  if (name == asserting_kernel) raise_assertion();
  if (name == faulting_store_kernel) unreported_error = illegal_address;
  return 0;
}

int launch_per_thread(Handle function, unsigned grid_x, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                      Handle stream, void**, void**) {
  return launch_kernel(function, grid_x, stream);
}

/// What a later CUDA version returns for cuMemAlloc, with other parameters.
int allocate_in_future_version(int first, int second) { return first + second; }

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

int cuInit(unsigned) { return 0; }

int cuGetProcAddress_v2(const char* name, void** function, int version, std::uint64_t flags, int*) {
  const std::string_view requested = name;
  const auto provide = [function](auto* implementation) { *function = reinterpret_cast<void*>(implementation); };
  *function = nullptr;
  if (requested == "cuInit") provide(cuInit);
  if (requested == "cuGetProcAddress" && version >= 12000) provide(cuGetProcAddress_v2);
  if (requested == "cuModuleGetFunction") provide(cuModuleGetFunction);
  if (requested == "cuLaunchKernel") provide(flags == 2 ? launch_per_thread : cuLaunchKernel);
  if (requested == "cuMemAlloc") version >= 99000 ? provide(allocate_in_future_version) : provide(cuMemAlloc_v2);
  return 0;
}

int cuDriverGetVersion(int* version) {
  *version = 13000;
  return 0;
}

int cuCtxGetCurrent(Handle* context) {
  *context = &function_count;
  return 0;
}

int cuCtxGetDevice(int* device) {
  *device = 3;
  return 0;
}

int cuDeviceGetUuid_v2(char* uuid, int) {
  std::memset(uuid, 0xab, 16);
  return 0;
}

int cuModuleLoadData(Handle* module, const void*) { return create_handle(module); }

int cuModuleGetFunction(Handle* function, Handle, const char* name) {
  auto& entry = function_names.at(std::string_view(name).starts_with("gpucore") ? 0 : function_count++);
  *function = std::strncpy(entry.data(), name, entry.size() - 1);
  return 0;
}

int cuModuleUnload(Handle) {
  function_count = 1;
  return 0;
}

#ifndef STAND_IN_OLD_DRIVER
int cuFuncGetName(const char** name, Handle function) {
  *name = static_cast<const char*>(function);
  return 0;
}

int cuFuncGetParamInfo(Handle function, std::size_t index, std::size_t* offset, std::size_t* size) {
  if (std::string_view(static_cast<const char*>(function)) == wide_kernel) {
    *offset = 32 * index;
    *size = 3 * index + 1;
    return index < 6 ? 0 : invalid_value;
  }
  if (index > 2) return invalid_value;
  *offset = 8 * index;
  *size = index == 1 ? 4 : 8;
  return 0;
}
#endif

int cuLaunchKernel(Handle function, unsigned grid_x, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                   Handle stream, void**, void**) {
  return launch_kernel(function, grid_x, stream);
}

int cuLaunchKernelEx(const LaunchConfig* config, Handle function, void**, void**) {
  return launch_kernel(function, config->grid[0], config->stream);
}

int cuMemAlloc_v2(Address* address, std::size_t size) { return allocate_memory(address, size); }
int cuMemAllocManaged(Address* address, std::size_t size, unsigned) { return allocate_memory(address, size); }
int cuMemHostAlloc(Address* address, std::size_t size, unsigned) { return allocate_memory(address, size); }
int cuMemAllocAsync(Address* address, std::size_t size, Handle) { return allocate_memory(address, size); }
int cuMemAddressReserve(Address* address, std::size_t size, std::size_t, Address, std::uint64_t) {
  return allocate_memory(address, size);
}
int cuMemMap(Address, std::size_t, std::size_t, std::uint64_t, std::uint64_t) { return 0; }
int cuMemUnmap(Address, std::size_t) { return 0; }
int cuMemFree_v2(Address address) { return address % 512 == 0 ? sticky_error.load() : invalid_value; }

int cuIpcGetMemHandle(IpcHandle* handle, Address address) {
  std::memcpy(handle, &address, sizeof address);
  return 0;
}

int cuIpcOpenMemHandle_v2(Address* address, IpcHandle handle, unsigned flags) {
  return handle.bytes[63] == 9 && flags == 1 ? allocate_memory(address, 4096) : invalid_value;
}

int cuMemGetAddressRange_v2(Address* base, std::size_t* size, Address address) {
  *base = address;
  *size = 4096;
  return 0;
}

int cuPointerGetAttribute(int* value, int, Address address) {
  *value = 3;
  return address >= first_valid_address ? 0 : invalid_value;
}

int cuMemcpyDtoH_v2(void*, Address, std::size_t) { return sticky_error; }

int cuMemcpyDtoDAsync_v2(Address, Address, std::size_t, Handle stream) {
  capture_work(stream);
  return sticky_error;
}

int cuMemsetD2D16Async(Address, std::size_t, unsigned short, std::size_t, std::size_t, Handle stream) {
  capture_work(stream);
  return sticky_error;
}

int cuStreamCreateWithPriority(Handle* stream, unsigned, int) {
  created_stream = *stream = make_handle();
  return 0;
}

int cuCtxPushCurrent_v2(Handle) { return 0; }

int cuCtxSynchronize() {
  while (is_device_halted) usleep(1000);
  return sticky_error;
}

void cuStandInSubscribe(void (*callback)()) { profiler_callback = callback; }

int cuStandInWaitForHaltedDevice() {
  while (is_device_halted) {
  }
  return 0;
}

int cuStreamSynchronize(Handle) { return sticky_error; }

int cuStreamQuery(Handle stream) {
  const bool is_blocked = stream == created_stream && has_queued_kernel && std::getenv("STAND_IN_IS_FULL") != nullptr;
  return is_blocked ? not_ready : sticky_error.load();
}

int cuEventRecord(Handle, Handle) { return 0; }
int cuEventSynchronize(Handle) { return sticky_error; }
int cuEventQuery(Handle) { return sticky_error; }
int cuStreamWaitEvent(Handle, Handle, unsigned) { return sticky_error; }

int cuLaunchHostFunc(Handle, void (*function)(void*), void* data) {
  if (sticky_error == 0) function(data);
  return sticky_error;
}

int cuDevicePrimaryCtxReset_v2(int) {
  first_valid_address = next_address.load();
  return 0;
}

int cuDevicePrimaryCtxGetState(int, unsigned*, int* is_active) {
  *is_active = 0;
  return 0;
}

int cuStreamBeginCapture_v2(Handle stream, int) {
  captured_graph = make_handle();
  last_captured_node = nullptr;
  capturing_stream = stream;
  return 0;
}

int cuStreamGetCaptureInfo_v2(Handle stream, int* status, std::uint64_t*, Handle* graph, const Handle** dependencies,
                              std::size_t* dependency_count) {
  *status = stream == capturing_stream ? 1 : 0;
  if (*status != 0 && graph != nullptr) *graph = captured_graph;
  if (*status != 0 && dependencies != nullptr) {
    *dependencies = &last_captured_node;
    *dependency_count = last_captured_node != nullptr ? 1 : 0;
  }
  return 0;
}

int cuStreamEndCapture(Handle, Handle* graph) {
  capturing_stream = nullptr;
  *graph = captured_graph;
  return 0;
}

int cuGraphCreate(Handle* graph, unsigned) { return create_handle(graph); }
int cuGraphAddKernelNode(Handle* node, Handle, const Handle*, std::size_t, const KernelNode*) {
  return create_handle(node);
}
int cuGraphExecKernelNodeSetParams(Handle, Handle, const KernelNode*) { return 0; }
int cuGraphInstantiateWithFlags(Handle* executable, Handle, std::uint64_t) { return create_handle(executable); }
int cuGraphExecUpdate_v2(Handle, Handle, void*) { return 0; }
int cuGraphLaunch(Handle, Handle) { return sticky_error; }
int cuGraphDestroy(Handle) { return 0; }
int cuGraphExecDestroy(Handle) { return 0; }
}
// NOLINTEND(readability-identifier-naming)
