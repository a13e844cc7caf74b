#include "sass/cfg/function_flow.hpp"

#include <algorithm>
#include <map>

#include "sass/cfg/control_flow_graph.hpp"
#include "sass/cfg/grid_program.hpp"

namespace gpucore::sass {

struct FunctionFlow::Graph {
  Graph(const GridCode& code, Address entry) : program(code), nodes(program, {&entry, 1}, entry, InlinePolicy::none) {}

  GridProgram program;
  ControlFlowGraph nodes;
};

FunctionFlow::FunctionFlow(const GridCode& code, Address pc) : code_(code), function_(code.find_function(pc)) {}

const FunctionFlow::Graph& FunctionFlow::get_graph() const {
  auto& graphs = code_.get_code_map().get_grid_cache<std::map<const Function*, Graph>>(code_.get_grid());
  return graphs.try_emplace(function_, code_, function_->address).first->second;
}

bool FunctionFlow::can_reach(Address from, Address to) const {
  if (!contains(from) || !contains(to)) return false;
  if (from == to) return true;
  const ControlFlowGraph& graph = get_graph().nodes;
  const std::optional<NodeId> start = graph.find_node(from);
  if (!start) return true;
  return std::ranges::any_of(graph.find_reachable_nodes(*start),
                             [&](NodeId node) { return graph[node].pc == to || graph[node].has_unknown_successors; });
}

std::optional<LoopRange> FunctionFlow::find_loop(Address pc) const {
  if (!contains(pc)) return std::nullopt;
  const ControlFlowGraph& graph = get_graph().nodes;
  const std::optional<NodeId> start = graph.find_node(pc);
  if (!start) return std::nullopt;
  std::optional<LoopRange> loop;
  for (const NodeId node : graph.find_reachable_nodes(*start)) {
    const FlowNode& latch = graph[node];
    if (latch.operation != Operation::branch || latch.pc < pc) continue;
    const std::optional<Address> target = graph.get_instruction(node).target;
    if (!target || *target > pc) continue;
    if (!loop || latch.pc + instruction_size - *target < loop->end - loop->start)
      loop = {*target, latch.pc + instruction_size};
  }
  return loop;
}

std::optional<LoopRange> FunctionFlow::find_short_loop(Address pc, std::size_t max_length) const {
  if (!contains(pc)) return std::nullopt;
  const GridProgram program(code_);
  std::optional<LoopRange> shortest;
  bool is_shortest_reached = false;
  std::vector<bool> is_reached(max_length + 1);  // from `pc`, along forward edges; by distance in instructions
  is_reached[0] = true;
  for (std::size_t i = 0, limit = max_length; i < limit; ++i) {
    const Address position = pc + i * instruction_size;
    const auto header = function_->contains(position) ? code_.decode_header(position) : std::nullopt;
    if (!header) break;
    const Instruction* control = header->is_control ? &program.get_instruction(position) : nullptr;
    const bool is_jump_instruction =
        control != nullptr && is_jump(control->operation) && !program.is_function_call(*control);
    if (is_reached[i] && !(is_jump_instruction && is_unconditional(*control))) is_reached[i + 1] = true;
    if (!is_jump_instruction || control->operation != Operation::branch || !control->target) continue;
    if (*control->target > pc) {
      const std::uint64_t distance = (*control->target - pc) / instruction_size;
      if (is_reached[i] && distance < max_length) is_reached[distance] = true;
    } else if (const std::uint64_t length = (position - *control->target) / instruction_size + 1; length <= limit) {
      shortest = {*control->target, position + instruction_size};
      is_shortest_reached = is_reached[i];
      limit = length - 1;
    }
  }
  if (!shortest || is_shortest_reached) return shortest;
  const std::optional<LoopRange> loop = find_loop(pc);
  return loop && loop->end - loop->start <= max_length * instruction_size ? loop : std::nullopt;
}

Address FunctionFlow::find_block_start(Address pc, std::size_t max_length) const {
  if (!contains(pc)) return pc;
  const ControlFlowGraph& graph = get_graph().nodes;
  for (; max_length > 0; --max_length, pc -= instruction_size) {
    const std::optional<NodeId> node = graph.find_node(pc);
    if (!node || graph.get_predecessors(*node).size() != 1) break;
    const FlowNode& previous = graph[graph.get_predecessors(*node).front()];
    if (previous.pc + instruction_size != pc || previous.is_opaque_call) break;
  }
  return pc;
}

}  // namespace gpucore::sass
