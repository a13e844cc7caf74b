// The control-flow graph of a kernel or function: one node for each instruction, with callees inlined at their calls.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "sass/cfg/program.hpp"

namespace gpucore::sass {

using NodeId = std::uint32_t;

/// One instruction in one calling context.
struct FlowNode {
  Address pc = 0;
  std::uint32_t context = 0;

  /// Only control instructions are decoded; the rest have `other`. It is `unknown` where there is no code.
  Operation operation = Operation::unknown;
  std::uint8_t wait_mask = 0;   ///< As Schedule::waits_for.
  bool is_opaque_call = false;  ///< The callee is not inlined, and the node has all of its possible effects.
  bool follows_abi = false;     ///< Of an opaque call.
  bool has_unknown_successors = false;
};

/// Adjacency lists in compressed sparse rows.
class Adjacency {
 public:
  Adjacency() = default;
  Adjacency(std::size_t node_count, std::span<const std::pair<NodeId, NodeId>> edges, bool is_reversed);

  std::span<const NodeId> operator[](NodeId node) const {
    return {targets_.data() + starts_[node], starts_[node + 1] - starts_[node]};
  }

 private:
  std::vector<std::uint32_t> starts_;
  std::vector<NodeId> targets_;
};

/// Which callees are inlined, apart from those on the call stack.
enum class InlinePolicy {
  none,
  local,  ///< Those compiled together with their caller, which follow no calling convention.
  all,
};

class ControlFlowGraph {
 public:
  /// `stack` is a lane's PC followed by its return addresses. The entry is that of the outermost function on it, or of
  /// the kernel if it is empty. An indirect call has two successors: the function of `target_pc`, and an opaque callee.
  ControlFlowGraph(const Program& program, std::span<const Address> stack, Address target_pc, InlinePolicy policy);

  static constexpr NodeId entry = 0;

  const Program& get_program() const { return program_; }
  std::size_t size() const { return nodes_.size(); }
  const FlowNode& operator[](NodeId node) const { return nodes_[node]; }
  std::span<const NodeId> get_successors(NodeId node) const { return successors_[node]; }
  std::span<const NodeId> get_predecessors(NodeId node) const { return predecessors_[node]; }
  const Instruction& get_instruction(NodeId node) const { return program_.get_instruction(nodes_[node].pc); }
  const Effects& get_effects(NodeId node) const {
    const Effects* cached = node < effects_.size() ? effects_[node] : nullptr;
    return cached != nullptr ? *cached : load_effects(node);
  }

  /// False if the graph may lack paths: code is missing or unknown, a limit was reached, or the entry is no kernel's.
  bool is_complete() const { return is_complete_; }

  /// Whether InlinePolicy::all would give a larger graph.
  bool has_inlinable_calls() const { return has_inlinable_calls_; }

  /// The node of `pc` in the innermost frame of the stack.
  std::optional<NodeId> find_node(Address pc) const;

  /// The nodes of `pc` in all contexts.
  std::vector<NodeId> find_instances(Address pc) const;

  /// `start`, and every node that a path leads to from it.
  std::vector<NodeId> find_reachable_nodes(NodeId start) const;

  std::size_t count_calls_to(Address function) const;

  /// The nodes for which FlowNode::is_opaque_call holds.
  const std::vector<NodeId>& get_opaque_calls() const { return opaque_calls_; }

 private:
  /// One inlined call.
  struct CallContext {
    Address start = 0;
    std::optional<NodeId> call;
    std::uint32_t caller = 0;
    std::size_t stack_level = 0;   ///< The index in `stack_` of this frame, or of its innermost caller on the stack.
    unsigned depth_off_stack = 0;  ///< The number of calls between that frame and this one.
  };

  struct CallSite {
    NodeId node = 0;
    std::optional<Address> target;
    bool is_conditional = false;
  };

  const Effects& load_effects(NodeId node) const;
  void load_stack(std::span<const Address> stack);
  NodeId add_node(std::uint32_t context, Address pc);
  void add_edge(NodeId from, std::uint32_t context, Address pc);
  void expand_new_nodes();
  void add_successors(NodeId node, const Instruction& instruction);
  void expand_call(const CallSite& call);
  void mark_opaque_call(NodeId node, bool follows_abi);
  void inline_call(const CallSite& call, CallContext callee);

  const Program& program_;
  const Function* target_function_;
  InlinePolicy policy_;
  std::vector<Address> stack_;  ///< Return addresses, outermost first, and then the lane's PC.
  std::vector<CallContext> contexts_;
  std::optional<std::uint32_t> innermost_context_;
  std::vector<FlowNode> nodes_;
  IndexTable node_ids_;
  std::vector<std::pair<NodeId, NodeId>> edges_;
  std::vector<CallSite> calls_;
  NodeId expanded_count_ = 0;
  Adjacency successors_;
  Adjacency predecessors_;
  std::vector<NodeId> opaque_calls_;
  mutable std::vector<const Effects*> effects_;  ///< By node, once get_effects() has been called.
  bool is_complete_ = true;
  bool has_inlinable_calls_ = false;
};

}  // namespace gpucore::sass
