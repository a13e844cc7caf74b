// Which instructions a lane must have executed between two nodes.
#pragma once

#include <functional>
#include <map>
#include <vector>

#include "sass/cfg/control_flow_graph.hpp"

namespace gpucore::sass {

class DominatorTree;

/// The last execution of a node before the next step of its chain.
struct Step {
  NodeId node = 0;

  /// Set if `node` is a join, so that a gap of unknown paths separates it from the previous step: the tree to ask.
  const DominatorTree* gap = nullptr;
};

/// If a dominates b and b dominates c, a lane at c last executed a before it last executed b. So a chain of dominators
/// can be executed as straight-line code, with a gap before each join.
using DominatorChain = std::vector<Step>;

/// The paths from the immediate dominator of a join to that join.
struct Gap {
  Effects effects;
  bool is_loop = false;  ///< They can pass through the join itself.
};

/// The dominators of the paths that start after one node.
class DominatorTree {
 public:
  /// Without `start_after`, the paths start at the graph's entry. They end at the nodes for which `is_end` holds.
  explicit DominatorTree(const ControlFlowGraph& graph, std::optional<NodeId> start_after = std::nullopt,
                         const std::function<bool(NodeId)>& is_end = {});

  const ControlFlowGraph& get_graph() const { return graph_; }
  bool is_reachable(NodeId node) const { return postorder_[node] != unreachable; }

  /// Strictly: a node does not dominate itself.
  bool dominates(NodeId node, NodeId other) const;

  /// In reverse postorder, in which only retreating edges go backwards.
  bool precedes(NodeId node, NodeId other) const { return postorder_[node] > postorder_[other]; }

  /// The reachable nodes.
  std::vector<NodeId> list_in_postorder() const;

  /// The last `max_length` steps of the chain that ends with `node`, which must be reachable.
  DominatorChain make_chain(NodeId node, std::size_t max_length) const;

  /// Cached.
  const Gap& get_gap(NodeId join) const;

  /// One chain for each edge into `join`: from after its immediate dominator, up to and including `join`.
  std::vector<DominatorChain> make_incoming_chains(NodeId join) const;

 private:
  static constexpr std::uint32_t unreachable = ~std::uint32_t{0};

  struct NodeFlags {
    bool is_traversed = false;  ///< Reachable, and not an end.
    bool follows_root = false;
    bool is_join = false;  ///< More than one traversed edge leads to it.
  };

  std::vector<NodeId> search_depth_first(const std::function<bool(NodeId)>& is_end);
  void for_each_predecessor(NodeId node, auto visit) const;
  NodeId find_common_dominator(NodeId a, NodeId b) const;
  DominatorChain make_chain_after(NodeId dominator, NodeId node, std::size_t max_length) const;

  const ControlFlowGraph& graph_;
  NodeId root_;  ///< A virtual node that precedes all paths. It equals the graph's size.
  std::vector<NodeId> root_successors_;
  std::vector<std::uint32_t> postorder_;
  std::vector<NodeId> dominators_;
  std::vector<NodeFlags> flags_;
  mutable std::map<NodeId, Gap> gaps_;
};

}  // namespace gpucore::sass
