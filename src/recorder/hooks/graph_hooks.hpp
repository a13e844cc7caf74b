// The capture, instantiation, update, replay and destruction of graphs.
#pragma once

#include "recorder/hooks/work_target.hpp"

namespace gpucore::recorder {

using format::GraphOperation;

/// Appends `event`, after setting its header.
EventPosition record_graph_event(Recorder& recorder, format::GraphEvent event);

void record_capture_begin(Recorder& recorder, Handle stream, bool is_new_graph);

/// Records the new graph `handle`, made from `source`.
void record_derived_graph(Recorder& recorder, GraphOperation operation, Handle handle, Handle source);

template <class... Mode>
Result intercept_capture_begin(const DriverCall& call, Handle stream, Mode... /*mode*/) {
  return call.forward_then([&] { record_capture_begin(call.recorder, call.resolve_stream(stream), true); });
}

Result intercept_capture_begin_in_graph(const DriverCall& call, Handle stream, Handle graph, const Handle* dependencies,
                                        const void* edge_data, std::size_t dependency_count, int mode);
Result intercept_capture_end(const DriverCall& call, Handle stream, Handle* graph);
Result intercept_graph_creation(const DriverCall& call, Handle* graph, unsigned flags);

/// cuGraphInstantiate in all its forms, and cuGraphClone.
template <GraphOperation operation, class... Rest>
Result intercept_graph_derivation(const DriverCall& call, Handle* handle, Handle source, Rest... /*rest*/) {
  return call.forward_then([&] { record_derived_graph(call.recorder, operation, *handle, source); });
}

template <class... Results>
Result intercept_graph_update(const DriverCall& call, Handle executable, Handle source, Results... /*results*/) {
  return call.forward_then([&] {
    record_graph_event(call.recorder, {.operation = GraphOperation::update,
                                       .graph = get_or_register_graph(call.recorder, executable),
                                       .source = get_or_register_graph(call.recorder, source)});
  });
}

Result intercept_graph_launch(const DriverCall& call, Handle executable, Handle stream);
/// cuGraphDestroy and cuGraphExecDestroy
Result intercept_graph_destruction(const DriverCall& call, Handle graph);

}  // namespace gpucore::recorder
