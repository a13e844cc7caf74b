#include "replay/initial_stack.hpp"

#include <algorithm>

#include "formats/launch_constants.hpp"
#include "replay/symbolic_executor.hpp"

namespace gpucore::sass {
namespace {

bool writes_stack_pointer(const ControlFlowGraph& graph, NodeId node) {
  return graph.get_effects(node).written.general[launch_format::stack_pointer];
}

/// What the instructions after `initializer` and before `stop` add to the stack pointer. Frames are nested, so every
/// path gives the same sum. Empty if one of them does not add a constant.
std::optional<std::uint32_t> compute_stack_offset(const ControlFlowGraph& graph, NodeId initializer, NodeId stop) {
  const Operand stack_pointer{OperandKind::general_register, launch_format::stack_pointer};
  std::vector<NodeId> writers;
  for (NodeId node = stop; node != initializer;) {
    if (node < initializer || graph.get_predecessors(node).empty()) return std::nullopt;
    // The graph numbers a node after the one through which it was first reached.
    const NodeId predecessor = std::ranges::min(graph.get_predecessors(node));
    if (predecessor >= node) return std::nullopt;
    node = predecessor;
    if (node != initializer && writes_stack_pointer(graph, node)) writers.push_back(node);
  }
  if (writers.empty()) return 0;
  SymbolicExecutor executor(graph.get_program());
  executor.assign_register(stack_pointer, executor.make_constant(0));
  for (const NodeId writer : writers) {
    const Instruction& instruction = graph.get_instruction(writer);
    const bool is_sum = instruction.operation == Operation::add || instruction.operation == Operation::add3 ||
                        instruction.operation == Operation::move;
    if (!is_sum || !instruction.read().overlaps(stack_pointer)) return std::nullopt;
    executor.execute_instruction(instruction);
  }
  const std::optional<std::uint64_t> offset = executor.read_operand(stack_pointer).get_constant();
  return offset ? std::optional(static_cast<std::uint32_t>(*offset)) : std::nullopt;
}

/// The offset at `pc`, if it is the same in every calling context.
std::optional<std::uint32_t> find_common_stack_offset(const ControlFlowGraph& graph, NodeId initializer, Address pc) {
  std::optional<std::uint32_t> common;
  for (const NodeId stop : graph.find_instances(pc)) {
    const std::optional<std::uint32_t> offset = compute_stack_offset(graph, initializer, stop);
    if (!offset || offset != common.value_or(*offset)) return std::nullopt;
    common = offset;
  }
  return common;
}

}  // namespace

std::optional<NodeId> find_stack_initializer(const ControlFlowGraph& graph) {
  for (NodeId node = ControlFlowGraph::entry; graph[node].operation == Operation::other;) {
    if (writes_stack_pointer(graph, node)) return node;
    if (graph.get_successors(node).empty()) break;
    node = graph.get_successors(node).front();
  }
  return std::nullopt;
}

std::optional<std::uint32_t> compute_initial_stack_pointer(const ControlFlowGraph& graph, NodeId initializer,
                                                           std::span<const Thread> threads) {
  std::vector<Address> failed_pcs;
  for (const Thread& thread : threads) {
    const Address pc = thread.lane.pc;
    if (thread.registers.size() <= launch_format::stack_pointer || std::ranges::count(failed_pcs, pc) != 0) continue;
    if (const auto offset = find_common_stack_offset(graph, initializer, pc))
      return thread.registers[launch_format::stack_pointer] - *offset;
    failed_pcs.push_back(pc);
  }
  return std::nullopt;
}

}  // namespace gpucore::sass
