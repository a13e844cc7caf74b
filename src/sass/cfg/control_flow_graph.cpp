#include "sass/cfg/control_flow_graph.hpp"

#include <algorithm>
#include <numeric>

#include "sass/grid_code.hpp"

namespace gpucore::sass {
namespace {

/// 2 MiB of code.
constexpr std::size_t max_node_count = std::size_t{1} << 17U;

/// Above this node count, only the calls on the stack are inlined.
constexpr std::size_t max_node_count_for_inlining = 20000;
constexpr unsigned max_depth_off_stack = 6;
constexpr std::size_t max_stack_frames = 16;

/// The number of significant bits in a PC divided by the instruction size.
constexpr unsigned pc_key_bits = 46;

std::uint64_t make_node_key(std::uint32_t context, Address pc) {
  return std::uint64_t{context} << pc_key_bits ^ pc / instruction_size;
}

}  // namespace

Adjacency::Adjacency(std::size_t node_count, std::span<const std::pair<NodeId, NodeId>> edges, bool is_reversed)
    : starts_(node_count + 1), targets_(edges.size()) {
  for (const auto& [from, to] : edges) ++starts_[is_reversed ? to : from];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  for (const auto& [from, to] : edges) targets_[--starts_[is_reversed ? to : from]] = is_reversed ? from : to;
}

ControlFlowGraph::ControlFlowGraph(const Program& program, std::span<const Address> stack, Address target_pc,
                                   InlinePolicy policy)
    : program_(program), target_function_(program.find_function(target_pc)), policy_(policy) {
  load_stack(stack);
  const Function* outermost = stack_.empty() ? nullptr : program.find_function(stack_.front());
  contexts_.push_back({.start = outermost == nullptr ? program.get_grid().entry : outermost->address});
  if (stack_.size() == 1) innermost_context_ = 0;
  is_complete_ = contexts_.front().start == program.get_grid().entry;

  if (outermost != nullptr) {
    const std::size_t expected_node_count = std::min<std::size_t>(outermost->size / instruction_size, max_node_count);
    nodes_.reserve(expected_node_count);
    edges_.reserve(expected_node_count + expected_node_count / 4);
  }
  add_node(0, contexts_.front().start);
  expand_new_nodes();
  // Breadth first, so that the limits drop the deepest calls. Expanding a call appends to `calls_`.
  std::size_t call_index = 0;
  while (call_index < calls_.size()) {
    expand_call(CallSite(calls_[call_index++]));
    expand_new_nodes();
  }
  successors_ = Adjacency(nodes_.size(), edges_, false);
  predecessors_ = Adjacency(nodes_.size(), edges_, true);
}

void ControlFlowGraph::load_stack(std::span<const Address> stack) {
  for (std::size_t i = 0; i < std::min(stack.size(), max_stack_frames); ++i) {
    if (i == 0 || program_.get_instruction(stack[i] - instruction_size).operation == Operation::call) {
      stack_.push_back(stack[i]);
      continue;
    }
    // The driver can record a wrong return address. The outermost one is recoverable if only one call matches.
    const Function* callee = program_.find_function(stack_.back());
    std::vector<Instruction> calls = program_.find_calls(program_.get_grid().entry);
    std::erase_if(calls, [&](const Instruction& call) {
      return !is_indirect_call(call) && (callee == nullptr || call.target != callee->address);
    });
    if (i + 1 == stack.size() && calls.size() == 1) stack_.push_back(calls.front().pc + instruction_size);
    break;
  }
  std::ranges::reverse(stack_);
}

[[gnu::always_inline]] inline NodeId ControlFlowGraph::add_node(std::uint32_t context, Address pc) {
  NodeId& node = node_ids_[make_node_key(context, pc)];
  if (node == IndexTable::absent) {
    node = static_cast<NodeId>(nodes_.size());
    FlowNode& added = nodes_.emplace_back();
    added.pc = pc;
    added.context = context;
  }
  return node;
}

[[gnu::always_inline]] inline void ControlFlowGraph::add_edge(NodeId from, std::uint32_t context, Address pc) {
  if (nodes_.size() >= max_node_count) {
    nodes_[from].has_unknown_successors = true;
    is_complete_ = false;
    return;
  }
  const std::pair edge(from, add_node(context, pc));
  if (edges_.empty() || edges_.back() != edge) edges_.push_back(edge);
}

[[gnu::flatten]] void ControlFlowGraph::expand_new_nodes() {
  for (; expanded_count_ < nodes_.size(); ++expanded_count_) {
    FlowNode& node = nodes_[expanded_count_];
    // A function can end in a call that never returns, so a path past its end does not make the graph incomplete.
    if (node.is_opaque_call) continue;
    const std::optional<InstructionHeader> header = program_.decode_header(node.pc);
    if (!header) continue;
    node.wait_mask = header->waits_for;
    if (header->is_control) {
      add_successors(expanded_count_, program_.get_instruction(node.pc));
    } else {
      node.operation = Operation::other;
      add_edge(expanded_count_, node.context, node.pc + instruction_size);
    }
  }
}

[[gnu::noinline]] void ControlFlowGraph::add_successors(NodeId node, const Instruction& instruction) {
  const std::uint32_t context = nodes_[node].context;
  nodes_[node].operation = instruction.operation;
  if (program_.is_function_call(instruction)) {
    calls_.push_back(
        {node, is_indirect_call(instruction) ? std::nullopt : instruction.target, !is_unconditional(instruction)});
    return;
  }
  if (!is_jump(instruction.operation) || !is_unconditional(instruction)) {
    add_edge(node, context, instruction.pc + instruction_size);
  }
  bool are_targets_known = instruction.known();
  if (instruction.operation == Operation::indirect_branch) {
    const std::vector<Address> targets = program_.find_branch_targets(instruction.pc);
    are_targets_known = !targets.empty();
    for (const Address target : targets) add_edge(node, context, target);
  } else if (instruction.operation == Operation::return_from_call) {
    const CallContext& callee = contexts_[context];
    if (callee.call) add_edge(node, callee.caller, nodes_[*callee.call].pc + instruction_size);
  } else if (is_jump(instruction.operation) && instruction.target) {
    add_edge(node, context, *instruction.target);
  }
  nodes_[node].has_unknown_successors |= !are_targets_known;
  is_complete_ &= are_targets_known;
}

void ControlFlowGraph::expand_call(const CallSite& call) {
  const Address pc = nodes_[call.node].pc;
  const std::uint32_t caller = nodes_[call.node].context;
  const std::size_t level = contexts_[caller].stack_level;
  const unsigned depth = contexts_[caller].depth_off_stack;

  if (depth == 0 && level + 1 < stack_.size() && stack_[level] == pc + instruction_size) {
    if (const Function* callee = program_.find_function(stack_[level + 1])) {
      if (level + 2 == stack_.size()) innermost_context_ = static_cast<std::uint32_t>(contexts_.size());
      return inline_call(call, {call.target.value_or(callee->address), call.node, caller, level + 1, 0});
    }
  }
  const bool is_local =
      call.target && program_.are_compiled_together(pc, *call.target) && *call.target != contexts_[caller].start;
  if (policy_ == InlinePolicy::none || nodes_.size() >= max_node_count_for_inlining) {
    return mark_opaque_call(call.node, !is_local);
  }
  if (call.target && program_.find_function(*call.target) != nullptr && depth < max_depth_off_stack) {
    if (is_local || policy_ == InlinePolicy::all) {
      return inline_call(call, {*call.target, call.node, caller, level, depth + 1});
    }
    has_inlinable_calls_ = true;
  }
  const bool may_call_target = !call.target && depth == 0 && target_function_ != nullptr &&
                               target_function_->address != contexts_[caller].start && !target_function_->is_kernel;
  if (!may_call_target) return mark_opaque_call(call.node, !is_local);

  // A second node for the call represents every other callee.
  const auto other = static_cast<NodeId>(nodes_.size());
  nodes_.push_back(FlowNode(nodes_[call.node]));
  edges_.emplace_back(call.node, other);
  mark_opaque_call(other, true);
  inline_call(call, {target_function_->address, call.node, caller, level, depth + 1});
}

void ControlFlowGraph::mark_opaque_call(NodeId node, bool follows_abi) {
  FlowNode& call = nodes_[node];
  call.is_opaque_call = true;
  call.follows_abi = follows_abi;
  opaque_calls_.push_back(node);
  add_edge(node, call.context, call.pc + instruction_size);
}

void ControlFlowGraph::inline_call(const CallSite& call, CallContext callee) {
  contexts_.push_back(callee);
  add_edge(call.node, static_cast<std::uint32_t>(contexts_.size() - 1), callee.start);
  if (call.is_conditional) add_edge(call.node, callee.caller, nodes_[call.node].pc + instruction_size);
}

std::optional<NodeId> ControlFlowGraph::find_node(Address pc) const {
  if (!innermost_context_) return std::nullopt;
  const NodeId node = node_ids_.find_index(make_node_key(*innermost_context_, pc));
  return node == IndexTable::absent ? std::nullopt : std::optional(node);
}

std::vector<NodeId> ControlFlowGraph::find_instances(Address pc) const {
  std::vector<NodeId> instances;
  for (std::uint32_t context = 0; context < contexts_.size(); ++context) {
    const NodeId node = node_ids_.find_index(make_node_key(context, pc));
    if (node != IndexTable::absent) instances.push_back(node);
  }
  return instances;
}

std::vector<NodeId> ControlFlowGraph::find_reachable_nodes(NodeId start) const {
  std::vector<bool> is_visited(nodes_.size());
  std::vector<NodeId> reachable{start};
  is_visited[start] = true;
  for (std::size_t i = 0; i < reachable.size(); ++i) {
    for (const NodeId successor : successors_[reachable[i]]) {
      if (!is_visited[successor]) reachable.push_back(successor);
      is_visited[successor] = true;
    }
  }
  return reachable;
}

[[gnu::noinline]] const Effects& ControlFlowGraph::load_effects(NodeId node) const {
  static constexpr Effects no_effects;
  const FlowNode& flow = nodes_[node];
  const Effects& effects = flow.is_opaque_call         ? get_call_effects(flow.follows_abi)
                           : successors_[node].empty() ? no_effects
                                                       : program_.get_effects(flow.pc);
  if (effects_.empty()) effects_.resize(nodes_.size());
  effects_[node] = &effects;
  return effects;
}

std::size_t ControlFlowGraph::count_calls_to(Address function) const {
  return static_cast<std::size_t>(std::ranges::count(calls_, function, &CallSite::target));
}

}  // namespace gpucore::sass
