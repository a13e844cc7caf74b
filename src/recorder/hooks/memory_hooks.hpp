// Allocations and frees, and the destruction of a context, which frees everything in it.
#pragma once

#include "recorder/hooks/driver_call.hpp"

namespace gpucore::recorder {

using format::AllocationKind;

/// Records the allocation or free node of the graph `graph`.
void record_memory_node(Recorder& recorder, format::RecordKind kind, format::GraphId graph, Pointer address,
                        std::size_t size);

void record_allocation(Recorder& recorder, AllocationKind kind, Pointer address, std::size_t size);
Result forward_free(const DriverCall& call, AllocationKind kind, Pointer address, std::size_t size);

/// A function whose first parameters are the resulting address and the size.
template <AllocationKind kind, class... Rest>
Result intercept_allocation(const DriverCall& call, Pointer* address, std::size_t size, Rest... /*rest*/) {
  return call.forward_then([&] { record_allocation(call.recorder, kind, *address, size); });
}

/// A function whose first parameters are the address and the size.
template <AllocationKind kind, class... Rest>
Result intercept_mapping(const DriverCall& call, Pointer address, std::size_t size, Rest... /*rest*/) {
  return call.forward_then([&] { record_allocation(call.recorder, kind, address, size); });
}

template <AllocationKind kind>
Result intercept_free(const DriverCall& call, Pointer address) {
  return forward_free(call, kind, address, 0);
}

template <AllocationKind kind>
Result intercept_range_free(const DriverCall& call, Pointer address, std::size_t size) {
  return forward_free(call, kind, address, size);
}

Result intercept_pitched_allocation(const DriverCall& call, Pointer* address, std::size_t* pitch, std::size_t width,
                                    std::size_t height, unsigned element_size);
Result intercept_async_allocation(const DriverCall& call, Pointer* address, std::size_t size, Handle stream);
Result intercept_pool_allocation(const DriverCall& call, Pointer* address, std::size_t size, Handle pool,
                                 Handle stream);
Result intercept_async_free(const DriverCall& call, Pointer address, Handle stream);
Result intercept_ipc_import(const DriverCall& call, Pointer* address, cuda_abi::IpcMemoryHandle handle, unsigned flags);
Result intercept_pool_import(const DriverCall& call, Pointer* address, Handle pool, void* export_data);

Result intercept_context_destruction(const DriverCall& call, Handle context);
/// cuDevicePrimaryCtxReset and cuDevicePrimaryCtxRelease
Result intercept_primary_context_release(const DriverCall& call, int device);

}  // namespace gpucore::recorder
