#include "recorder/hooks/node_hooks.hpp"

#include "recorder/hooks/copy_hooks.hpp"
#include "recorder/hooks/graph_hooks.hpp"
#include "recorder/hooks/launch_hooks.hpp"
#include "recorder/hooks/memory_hooks.hpp"

namespace gpucore::recorder {

void record_node(Recorder& recorder, const format::WorkTarget& target, std::uint16_t flags, KernelNode kernel) {
  // Version 1 has no `kernel` member, but the driver has accepted the node, so then `function` is set.
  const Handle function = kernel->function != 0 ? kernel->function : kernel->kernel;
  record_launch(recorder,
                {function,
                 kernel->grid,
                 kernel->block,
                 kernel->dynamic_shared_size,
                 kernel->parameters,
                 kernel->extra,
                 {},
                 flags},
                target);
}

void record_node(Recorder& recorder, const format::WorkTarget& target, std::uint16_t flags, CopyNode copy) {
  record_transfer(recorder, make_copy_event(*copy), target, flags);
}

void record_node(Recorder& recorder, const format::WorkTarget& target, std::uint16_t flags, MemsetNode memset) {
  record_transfer(recorder, make_memset_event(*memset), target, flags);
}

void record_node(Recorder& recorder, const format::WorkTarget& target, std::uint16_t /*flags*/,
                 AllocationNode allocation) {
  record_memory_node(recorder, format::RecordKind::allocation, target.graph, allocation->address, allocation->size);
}

void record_node(Recorder& recorder, const format::WorkTarget& target, std::uint16_t /*flags*/, FreeNode address) {
  record_memory_node(recorder, format::RecordKind::free, target.graph, static_cast<Pointer>(address), 0);
}

void record_node(Recorder& recorder, const format::WorkTarget& target, std::uint16_t /*flags*/, ChildGraphNode child) {
  record_graph_event(recorder, {.operation = GraphOperation::set_child,
                                .graph = target.graph,
                                .source = get_or_register_graph(recorder, static_cast<Handle>(child)),
                                .node = target.node});
}

void record_node(Recorder& recorder, const format::WorkTarget& target, std::uint16_t flags, GenericNode node) {
  using cuda_abi::NodeType;
  switch (node->type) {
    case NodeType::kernel: return record_node(recorder, target, flags, &node->kernel);
    case NodeType::copy: return record_node(recorder, target, flags, &node->copy.copy);
    case NodeType::memset: return record_node(recorder, target, flags, &node->memset);
    case NodeType::child_graph: return record_node(recorder, target, flags, ChildGraphNode{node->child_graph});
    case NodeType::allocation: return record_node(recorder, target, flags, &node->allocation);
    case NodeType::free: return record_node(recorder, target, flags, FreeNode{node->freed_address});
    case NodeType::conditional:
      if (flags == format::node_replacement) return;
      for (const Handle body : std::span(node->conditional.bodies, node->conditional.body_count)) {
        record_graph_event(recorder, {.operation = GraphOperation::set_body,
                                      .graph = target.graph,
                                      .source = register_graph(recorder, body),
                                      .node = target.node});
      }
  }
}

format::GraphId find_owning_graph(Recorder& recorder, Handle node) {
  const LockGuard guard(recorder.lock);
  const format::GraphId* const graph = recorder.graphs_by_node.find(node);
  return graph != nullptr ? *graph : 0;
}

Result intercept_node_destruction(const DriverCall& call, Handle node) {
  Recorder& recorder = call.recorder;
  const format::GraphId graph = find_owning_graph(recorder, node);
  return call.forward_then([&] {
    if (graph == 0) return;
    record_graph_event(recorder, {.operation = GraphOperation::remove_node, .graph = graph, .node = node});
    const LockGuard guard(recorder.lock);
    recorder.graphs_by_node.erase(node);
  });
}

}  // namespace gpucore::recorder
