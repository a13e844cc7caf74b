// Where a launch, a copy or a memset goes: into a stream, or into a graph as a node.
#pragma once

#include "recorder/hooks/driver_call.hpp"

namespace gpucore::recorder {

struct CaptureState {
  cuda_abi::CaptureStatus status = cuda_abi::CaptureStatus::none;
  Handle graph = 0;
  Handle last_node = 0;  ///< The node that was just captured, if the stream depends on no other.
};

CaptureState query_capture(const Recorder& recorder, Handle stream);

/// Calls the driver only while some stream of the process is capturing.
inline bool is_capturing(const Recorder& recorder, Handle stream) {
  return recorder.active_capture_count.load(std::memory_order_relaxed) != 0 &&
         query_capture(recorder, stream).status != cuda_abi::CaptureStatus::none;
}

/// Gives the graph `handle` a new id.
format::GraphId register_graph(Recorder& recorder, Handle handle);

/// Returns the id of the graph or executable graph `handle`, which is registered if it is unknown.
format::GraphId get_or_register_graph(Recorder& recorder, Handle handle);

/// Returns the target of a new `node` of `graph`, and notes which graph holds the node.
format::WorkTarget register_node(Recorder& recorder, Handle graph, Handle node);

/// Returns the target of the node that was just captured from `stream`.
format::WorkTarget register_captured_node(Recorder& recorder, Handle stream);

/// A node outlives the ring and is recorded once, so it is worth both stacks.
inline StackSelection select_stacks(const format::WorkTarget& target, std::uint16_t flags) {
  return target.graph != 0 && (flags & format::node_replacement) == 0 ? StackSelection::python_and_native
                                                                      : StackSelection::python_or_native;
}

/// Forwards a call that submits work to `stream`, and records it with `record(target)`, which returns an EventPosition.
/// Work that runs is recorded first, since the driver may write the dump before the call returns. Captured work is
/// recorded afterwards, when its node exists.
template <class Function>
Result submit_work(const DriverCall& call, Handle stream, Function record) {
  stream = call.resolve_stream(stream);
  if (is_capturing(call.recorder, stream)) [[unlikely]] {
    return call.forward_then([&] { record(register_captured_node(call.recorder, stream)); });
  }
  return call.forward_recorded(record(format::WorkTarget{.stream = stream}));
}

}  // namespace gpucore::recorder
