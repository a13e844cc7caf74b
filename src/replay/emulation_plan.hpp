// Which instructions forward emulation must execute to reach one PC with its operands.
#pragma once

#include <unordered_map>

#include "sass/cfg/dominator_tree.hpp"

namespace gpucore::sass {

/// The code between a branch and the node at which all its paths join.
struct BranchRegion {
  NodeId join = 0;
  Effects effects;
  bool repeats_target = false;  ///< It has a loop around the target.
};

/// A backward slice of the whole graph from the target instruction.
class EmulationPlan {
 public:
  /// A program with variables is not sliced, since a report shows all its registers.
  EmulationPlan(const Program& program, Address target_pc);

  const ControlFlowGraph& get_graph() const { return graph_; }

  /// The first node from `node` on that must be executed. Empty if no path leads to the target.
  std::optional<NodeId> find_next_node(NodeId node);

  /// Empty if a path from `branch` may exit, or reach the target, before the paths join.
  const std::optional<BranchRegion>& get_region(NodeId branch);

  /// As get_region(), but its paths may contain the target.
  const std::optional<BranchRegion>& get_region_around_target(NodeId branch);

  /// The successor of `branch` with the shortest path to the target.
  NodeId select_nearest_successor(NodeId branch) const;

  /// Whether the target follows `node` with no branch between them.
  bool leads_directly_to_target(NodeId node) const;

  /// Whether a thread at `pc` may yet execute the target.
  bool may_reach_target(Address pc) const;

  /// Whether emulation computes the register's value before `node`. Other registers hold stale values.
  bool is_register_live(NodeId node, const Operand& operand) const {
    return live_registers_.empty() || live_registers_[node].overlaps(operand);
  }

 private:
  static constexpr std::uint32_t no_path = ~std::uint32_t{0};

  std::optional<BranchRegion> find_region(NodeId branch, bool may_contain_target) const;
  const DominatorTree& get_entry_tree() const;
  bool reaches_target(NodeId node) const { return target_distances_[node] != no_path; }
  void compute_target_distances();
  void compute_slice();
  RegisterSet compute_live_registers(NodeId node);
  bool is_region_dead(NodeId branch);

  ControlFlowGraph graph_;
  mutable std::optional<DominatorTree> entry_tree_;
  Address target_pc_;
  std::vector<std::uint32_t> target_distances_;  ///< From each node, in instructions.
  std::vector<bool> is_in_slice_;
  std::vector<RegisterSet> live_registers_;  ///< Before each node. Empty if the program is not sliced.
  unsigned loaded_spaces_ = 0;               ///< A bit for each AddressSpace that a load in the slice may read.
  std::vector<NodeId> next_nodes_;           ///< The cache of find_next_node().
  std::unordered_map<NodeId, std::optional<BranchRegion>> regions_;
  std::unordered_map<NodeId, std::optional<BranchRegion>> regions_around_target_;
};

}  // namespace gpucore::sass
