// The part of the CUDA driver API that the stand-in libcuda.so.1 implements. It shares no declarations with the
// recorder.
#pragma once

#include <cstddef>
#include <cstdint>

using Handle = void*;
using Address = std::uint64_t;

struct LaunchAttribute {
  unsigned id, padding, value[16];
};

struct LaunchConfig {
  unsigned grid[3], block[3], shared_size;
  Handle stream;
  LaunchAttribute* attributes;
  unsigned attribute_count;
};

struct KernelNode {
  Handle function;
  unsigned grid[3], block[3], shared_size;
  void **parameters, **extra;
};

struct IpcHandle {
  char bytes[64];
};

/// Takes six parameters. The one at index i has 3 * i + 1 bytes, at offset 32 * i.
inline constexpr const char* wide_kernel = "take_six_parameters";

// Every other kernel but the recorder's takes (Address, int, double). Three kernels fault.
inline constexpr const char* asserting_kernel = "fail_assertion";
inline constexpr const char* faulting_load_kernel = "load_out_of_bounds";
/// Like a real driver with dumps enabled, the stand-in reports this kernel's fault only when another one is launched.
inline constexpr const char* faulting_store_kernel = "store_out_of_bounds";

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
int cuInit(unsigned flags);
int cuGetProcAddress_v2(const char* name, void** function, int version, std::uint64_t flags, int* status);
int cuModuleGetFunction(Handle* function, Handle module, const char* name);
int cuModuleUnload(Handle module);
int cuLaunchKernel(Handle function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                   unsigned block_y, unsigned block_z, unsigned shared_size, Handle stream, void** parameters,
                   void** extra);
int cuLaunchKernelEx(const LaunchConfig* config, Handle function, void** parameters, void** extra);
int cuMemAlloc_v2(Address* address, std::size_t size);
int cuMemAllocManaged(Address* address, std::size_t size, unsigned flags);
int cuMemHostAlloc(Address* address, std::size_t size, unsigned flags);
int cuMemAllocAsync(Address* address, std::size_t size, Handle stream);
int cuMemAddressReserve(Address* address, std::size_t size, std::size_t alignment, Address hint, std::uint64_t flags);
int cuMemMap(Address address, std::size_t size, std::size_t offset, std::uint64_t memory, std::uint64_t flags);
int cuMemUnmap(Address address, std::size_t size);
int cuIpcOpenMemHandle_v2(Address* address, IpcHandle handle, unsigned flags);
int cuMemFree_v2(Address address);
int cuMemcpyDtoH_v2(void* destination, Address source, std::size_t size);
int cuMemcpyDtoDAsync_v2(Address destination, Address source, std::size_t size, Handle stream);
int cuMemsetD2D16Async(Address destination, std::size_t pitch, unsigned short value, std::size_t width,
                       std::size_t height, Handle stream);
int cuCtxSynchronize();
int cuStreamSynchronize(Handle stream);
int cuEventRecord(Handle event, Handle stream);
int cuEventSynchronize(Handle event);
int cuEventQuery(Handle event);
int cuStreamQuery(Handle stream);
int cuStreamWaitEvent(Handle stream, Handle event, unsigned flags);
int cuLaunchHostFunc(Handle stream, void (*function)(void*), void* data);
int cuDevicePrimaryCtxReset_v2(int device);
int cuStreamBeginCapture_v2(Handle stream, int mode);
int cuStreamEndCapture(Handle stream, Handle* graph);
int cuGraphCreate(Handle* graph, unsigned flags);
int cuGraphAddKernelNode(Handle* node, Handle graph, const Handle* dependencies, std::size_t count,
                         const KernelNode* kernel);
int cuGraphExecKernelNodeSetParams(Handle executable, Handle node, const KernelNode* kernel);
int cuGraphInstantiateWithFlags(Handle* executable, Handle graph, std::uint64_t flags);
int cuGraphExecUpdate_v2(Handle executable, Handle graph, void* result);
int cuGraphLaunch(Handle executable, Handle stream);
int cuGraphDestroy(Handle graph);
int cuGraphExecDestroy(Handle executable);
}
// NOLINTEND(readability-identifier-naming)
