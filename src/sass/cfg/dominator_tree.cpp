#include "sass/cfg/dominator_tree.hpp"

#include <algorithm>
#include <utility>

namespace gpucore::sass {

void DominatorTree::for_each_predecessor(NodeId node, auto visit) const {
  if (flags_[node].follows_root) visit(root_);
  for (const NodeId predecessor : graph_.get_predecessors(node)) {
    if (flags_[predecessor].is_traversed) visit(predecessor);
  }
}

// The iterative algorithm of Cooper, Harvey and Kennedy.
DominatorTree::DominatorTree(const ControlFlowGraph& graph, std::optional<NodeId> start_after,
                             const std::function<bool(NodeId)>& is_end)
    : graph_(graph),
      root_(static_cast<NodeId>(graph.size())),
      root_successors_{ControlFlowGraph::entry},
      postorder_(graph.size() + 1, unreachable),
      dominators_(graph.size() + 1, unreachable),
      flags_(graph.size() + 1) {
  if (start_after)
    root_successors_.assign(graph.get_successors(*start_after).begin(), graph.get_successors(*start_after).end());
  for (const NodeId node : root_successors_) flags_[node].follows_root = true;
  // A node's parent in the search is its dominator, unless it is a join.
  std::vector<NodeId> joins = search_depth_first(is_end);
  std::ranges::sort(joins, [&](NodeId a, NodeId b) { return precedes(a, b); });
  for (bool has_changed = true; has_changed;) {
    has_changed = false;
    for (const NodeId join : joins) {
      NodeId dominator = dominators_[join];
      for_each_predecessor(join,
                           [&](NodeId predecessor) { dominator = find_common_dominator(dominator, predecessor); });
      has_changed |= dominator != dominators_[join];
      dominators_[join] = dominator;
    }
  }
}

/// Numbers the nodes in postorder, and sets each one's dominator to its parent. Returns the joins.
std::vector<NodeId> DominatorTree::search_depth_first(const std::function<bool(NodeId)>& is_end) {
  struct Fork {
    NodeId node = 0;
    std::span<const NodeId> remaining;  ///< Never empty.
  };
  std::vector<NodeId> joins;
  std::vector<Fork> forks;
  std::uint32_t finished_count = 0;
  dominators_[root_] = root_;
  NodeId node = root_;
  for (std::span<const NodeId> successors = root_successors_;;) {
    if (successors.empty()) {
      const NodeId last_fork = forks.empty() ? root_ : forks.back().node;
      for (; node != last_fork; node = dominators_[node]) postorder_[node] = finished_count++;
      if (forks.empty()) break;
      successors = forks.back().remaining;
      forks.pop_back();
    }
    const NodeId next = successors.front();
    successors = successors.subspan(1);
    if (is_reachable(next)) {
      if (!std::exchange(flags_[next].is_join, true)) joins.push_back(next);
      continue;
    }
    if (!successors.empty()) forks.push_back({node, successors});
    postorder_[next] = 0;
    dominators_[next] = std::exchange(node, next);
    flags_[next].is_traversed = !is_end || !is_end(next);
    successors = flags_[next].is_traversed ? graph_.get_successors(next) : std::span<const NodeId>();
  }
  postorder_[root_] = finished_count;
  return joins;
}

std::vector<NodeId> DominatorTree::list_in_postorder() const {
  std::vector<NodeId> nodes(postorder_[root_]);
  for (NodeId node = 0; node < root_; ++node) {
    if (is_reachable(node)) nodes[postorder_[node]] = node;
  }
  return nodes;
}

NodeId DominatorTree::find_common_dominator(NodeId a, NodeId b) const {
  while (a != b) {
    NodeId& lower = postorder_[a] < postorder_[b] ? a : b;
    lower = dominators_[lower];
  }
  return a;
}

bool DominatorTree::dominates(NodeId node, NodeId other) const {
  return node != other && is_reachable(node) && is_reachable(other) && find_common_dominator(node, other) == node;
}

DominatorChain DominatorTree::make_chain_after(NodeId dominator, NodeId node, std::size_t max_length) const {
  DominatorChain chain;
  for (; node != dominator && chain.size() < max_length; node = dominators_[node])
    chain.push_back({node, flags_[node].is_join ? this : nullptr});
  std::ranges::reverse(chain);
  return chain;
}

DominatorChain DominatorTree::make_chain(NodeId node, std::size_t max_length) const {
  return make_chain_after(root_, node, max_length);
}

const Gap& DominatorTree::get_gap(NodeId join) const {
  const auto [entry, is_new] = gaps_.try_emplace(join);
  Gap& gap = entry->second;
  if (!is_new) return gap;
  std::vector<bool> is_visited(postorder_.size());
  is_visited[dominators_[join]] = true;
  std::vector<NodeId> pending{join};
  while (!pending.empty()) {
    const NodeId node = pending.back();
    pending.pop_back();
    for_each_predecessor(node, [&](NodeId predecessor) {
      if (is_visited[predecessor]) return;
      is_visited[predecessor] = true;
      pending.push_back(predecessor);
      gap.effects |= graph_.get_effects(predecessor);
    });
  }
  gap.is_loop = is_visited[join];
  return gap;
}

std::vector<DominatorChain> DominatorTree::make_incoming_chains(NodeId join) const {
  std::vector<DominatorChain> chains;
  for_each_predecessor(join, [&](NodeId predecessor) {
    chains.push_back(make_chain_after(dominators_[join], predecessor, postorder_.size()));
    chains.back().push_back({join});
  });
  return chains;
}

}  // namespace gpucore::sass
