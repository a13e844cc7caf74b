// The nodes that a job adds to a graph explicitly, and the replacement of a node's parameters. Each hook is a template
// over the type that describes the node.
#pragma once

#include "recorder/hooks/work_target.hpp"

namespace gpucore::recorder {

using KernelNode = const cuda_abi::KernelNodeParameters*;
using CopyNode = const cuda_abi::Copy3d*;
using MemsetNode = const cuda_abi::MemsetNodeParameters*;
using AllocationNode = const cuda_abi::AllocationNodeParameters*;
using GenericNode = const cuda_abi::NodeParameters*;
enum class ChildGraphNode : Handle {};
enum class FreeNode : Pointer {};

void record_node(Recorder& recorder, const format::WorkTarget& target, std::uint16_t flags, KernelNode kernel);
void record_node(Recorder& recorder, const format::WorkTarget& target, std::uint16_t flags, CopyNode copy);
void record_node(Recorder& recorder, const format::WorkTarget& target, std::uint16_t flags, MemsetNode memset);
void record_node(Recorder& recorder, const format::WorkTarget& target, std::uint16_t flags, AllocationNode allocation);
void record_node(Recorder& recorder, const format::WorkTarget& target, std::uint16_t flags, FreeNode address);
void record_node(Recorder& recorder, const format::WorkTarget& target, std::uint16_t flags, ChildGraphNode child);
void record_node(Recorder& recorder, const format::WorkTarget& target, std::uint16_t flags, GenericNode node);

/// Returns the graph that holds `node`, or 0 if its creation was not recorded, as in a clone.
format::GraphId find_owning_graph(Recorder& recorder, Handle node);

template <class Node, class... Context>
Result intercept_node_addition(const DriverCall& call, Handle* node, Handle graph, const Handle* /*dependencies*/,
                               std::size_t /*dependency_count*/, Node description, Context... /*context*/) {
  return call.forward_then(
      [&] { record_node(call.recorder, register_node(call.recorder, graph, *node), 0, description); });
}

inline Result intercept_node_addition_with_edges(const DriverCall& call, Handle* node, Handle graph,
                                                 const Handle* dependencies, const void* /*edge_data*/,
                                                 std::size_t dependency_count, GenericNode description) {
  return intercept_node_addition(call, node, graph, dependencies, dependency_count, description);
}

template <class Node>
Result intercept_node_update(const DriverCall& call, Handle node, Node description) {
  return call.forward_then([&] {
    if (const format::GraphId graph = find_owning_graph(call.recorder, node)) {
      record_node(call.recorder, {.node = node, .graph = graph}, format::node_replacement, description);
    }
  });
}

template <class Node, class... Context>
Result intercept_executable_node_update(const DriverCall& call, Handle executable, Handle node, Node description,
                                        Context... /*context*/) {
  return call.forward_then([&] {
    record_node(call.recorder, {.node = node, .graph = get_or_register_graph(call.recorder, executable)},
                format::node_replacement, description);
  });
}

Result intercept_node_destruction(const DriverCall& call, Handle node);

}  // namespace gpucore::recorder
