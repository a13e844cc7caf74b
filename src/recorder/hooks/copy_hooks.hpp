// Copies and memsets. The optional last parameter `stream` makes each hook that of the Async function.
#pragma once

#include "recorder/hooks/synchronization_hooks.hpp"
#include "recorder/hooks/work_target.hpp"

namespace gpucore::recorder {

using format::MemorySpace;

format::CopyEvent make_copy_event(Pointer destination, Pointer source, std::size_t size, MemorySpace destination_space,
                                  MemorySpace source_space);
format::CopyEvent make_copy_event(const cuda_abi::Copy2d& copy);
format::CopyEvent make_copy_event(const cuda_abi::Copy3d& copy);
format::MemsetEvent make_memset_event(const cuda_abi::MemsetNodeParameters& memset);

/// Records a CopyEvent or a MemsetEvent that one of the functions above made.
template <class Event>
EventPosition record_transfer(Recorder& recorder, Event event, const format::WorkTarget& target,
                              std::uint16_t flags = 0) {
  event.event.header.flags |= flags;
  event.event.device = recorder.contexts.find_current_device();
  event.target = target;
  return recorder.append(event, select_stacks(target, flags));
}

template <class Event>
Result submit_transfer(const DriverCall& call, const Event& event, Handle stream) {
  return submit_work(call, stream,
                     [&](const format::WorkTarget& target) { return record_transfer(call.recorder, event, target); });
}

/// These submit to the default stream. Only a copy to the host is certain to wait for that stream's earlier work.
Result submit_transfer(const DriverCall& call, const format::CopyEvent& copy);
Result submit_transfer(const DriverCall& call, const format::MemsetEvent& memset);

template <MemorySpace destination_space, MemorySpace source_space, class... Stream>
Result intercept_copy(const DriverCall& call, Pointer destination, Pointer source, std::size_t size, Stream... stream) {
  return submit_transfer(call, make_copy_event(destination, source, size, destination_space, source_space), stream...);
}

template <class... Stream>
Result intercept_peer_copy(const DriverCall& call, Pointer destination, Handle /*destination_context*/, Pointer source,
                           Handle /*source_context*/, std::size_t size, Stream... stream) {
  return intercept_copy<MemorySpace::device, MemorySpace::device>(call, destination, source, size, stream...);
}

template <class Description, class... Stream>
Result intercept_pitched_copy(const DriverCall& call, const Description* copy, Stream... stream) {
  return copy != nullptr ? submit_transfer(call, make_copy_event(*copy), stream...) : call.forward();
}

Result intercept_batch_copy(const DriverCall& call, const Pointer* destinations, const Pointer* sources,
                            const std::size_t* sizes, std::size_t count, void* attributes, void* attribute_indexes,
                            std::size_t attribute_count, Handle stream);

/// CUDA 12.8's cuMemcpyBatchAsync has one more parameter.
inline Result intercept_indexed_batch_copy(const DriverCall& call, const Pointer* destinations, const Pointer* sources,
                                           const std::size_t* sizes, std::size_t count, void* attributes,
                                           void* attribute_indexes, std::size_t attribute_count, void* /*failed_index*/,
                                           Handle stream) {
  return intercept_batch_copy(call, destinations, sources, sizes, count, attributes, attribute_indexes, attribute_count,
                              stream);
}

template <class Element, class... Stream>
Result intercept_pitched_memset(const DriverCall& call, Pointer destination, std::size_t pitch, Element value,
                                std::size_t width, std::size_t height, Stream... stream) {
  return submit_transfer(call, make_memset_event({destination, pitch, value, sizeof value, width, height}), stream...);
}

template <class Element, class... Stream>
Result intercept_memset(const DriverCall& call, Pointer destination, Element value, std::size_t count,
                        Stream... stream) {
  return intercept_pitched_memset(call, destination, 0, value, count, 1, stream...);
}

}  // namespace gpucore::recorder
