#include "replay/emulation_plan.hpp"

#include <algorithm>
#include <utility>

#include "formats/launch_constants.hpp"

namespace gpucore::sass {
namespace {

constexpr std::size_t max_region_size = 4096;
constexpr NodeId uncomputed_node = ~NodeId{0};

unsigned make_space_mask(AddressSpace space) {
  if (space == AddressSpace::constant) return 0;
  return space == AddressSpace::generic ? ~0U : 1U << static_cast<unsigned>(space);
}

}  // namespace

EmulationPlan::EmulationPlan(const Program& program, Address target_pc)
    : graph_(program, {}, target_pc, InlinePolicy::all),
      target_pc_(target_pc),
      target_distances_(graph_.size(), no_path),
      is_in_slice_(graph_.size(), program.has_variables()),
      next_nodes_(graph_.size(), uncomputed_node) {
  compute_target_distances();
  if (!program.has_variables()) compute_slice();
}

const DominatorTree& EmulationPlan::get_entry_tree() const {
  return entry_tree_ ? *entry_tree_ : entry_tree_.emplace(graph_);
}

void EmulationPlan::compute_target_distances() {
  std::vector<NodeId> queue = graph_.find_instances(target_pc_);
  for (const NodeId node : queue) target_distances_[node] = 0;
  for (std::size_t i = 0; i < queue.size(); ++i) {
    for (const NodeId predecessor : graph_.get_predecessors(queue[i])) {
      if (reaches_target(predecessor)) continue;
      target_distances_[predecessor] = target_distances_[queue[i]] + 1;
      queue.push_back(predecessor);
    }
  }
}

NodeId EmulationPlan::select_nearest_successor(NodeId branch) const {
  return std::ranges::min(graph_.get_successors(branch), {}, [&](NodeId node) { return target_distances_[node]; });
}

bool EmulationPlan::leads_directly_to_target(NodeId node) const {
  while (reaches_target(node) && graph_[node].pc != target_pc_ && graph_.get_successors(node).size() == 1)
    node = graph_.get_successors(node).front();
  return graph_[node].pc == target_pc_;
}

bool EmulationPlan::may_reach_target(Address pc) const {
  const std::vector<NodeId> nodes = graph_.find_instances(pc);
  return !graph_.is_complete() || nodes.empty() ||
         std::ranges::any_of(nodes, [&](NodeId node) { return reaches_target(node); });
}

/// Advances along all paths at once, always the one that is earliest in reverse postorder, until they are at one node.
std::optional<BranchRegion> EmulationPlan::find_region(NodeId branch, bool may_contain_target) const {
  const DominatorTree& tree = get_entry_tree();
  std::vector<NodeId> frontier;  // the earliest is last
  const auto add_to_frontier = [&](NodeId node) {
    const auto position = std::ranges::find_if(frontier, [&](NodeId other) { return !tree.precedes(node, other); });
    if (position == frontier.end()) {
      frontier.push_back(node);
    } else if (*position != node) {
      frontier.insert(position, node);
    }
  };
  std::ranges::for_each(graph_.get_successors(branch), add_to_frontier);
  std::vector<bool> is_visited(graph_.size());
  is_visited[branch] = true;
  Effects effects;
  std::optional<NodeId> last_target;
  bool repeats_target = false;
  for (std::size_t size = 0; frontier.size() > 1; ++size) {
    const NodeId node = frontier.back();
    frontier.pop_back();
    const bool may_exit = graph_[node].operation == Operation::exit || graph_.get_successors(node).empty();
    const bool is_excluded = !may_contain_target && (!reaches_target(node) || graph_[node].pc == target_pc_);
    if (may_exit || is_excluded || size == max_region_size) return std::nullopt;
    is_visited[node] = true;
    effects |= graph_.get_effects(node);
    if (graph_[node].pc == target_pc_) last_target = node;
    for (const NodeId successor : graph_.get_successors(node)) {
      if (!is_visited[successor]) add_to_frontier(successor);
      repeats_target |=
          last_target && is_visited[successor] && (successor == branch || tree.precedes(successor, *last_target));
    }
  }
  return frontier.empty() ? std::nullopt : std::optional(BranchRegion{frontier.back(), effects, repeats_target});
}

const std::optional<BranchRegion>& EmulationPlan::get_region(NodeId branch) {
  const auto [entry, is_new] = regions_.try_emplace(branch);
  if (is_new) entry->second = find_region(branch, false);
  return entry->second;
}

const std::optional<BranchRegion>& EmulationPlan::get_region_around_target(NodeId branch) {
  const auto [entry, is_new] = regions_around_target_.try_emplace(branch);
  if (is_new) entry->second = find_region(branch, true);
  return entry->second;
}

/// Whether nothing that the slice reads depends on which way `branch` goes.
bool EmulationPlan::is_region_dead(NodeId branch) {
  if (graph_[branch].operation != Operation::branch || graph_.get_successors(branch).size() < 2) return false;
  const std::optional<BranchRegion>& region = get_region(branch);
  return region && !region->effects.written.intersects(live_registers_[region->join]) &&
         (!region->effects.clobbers_memory || loaded_spaces_ == 0);
}

/// The transfer function. Also adds `node` to the slice if it is required.
RegisterSet EmulationPlan::compute_live_registers(NodeId node) {
  if (!is_in_slice_[node] && is_region_dead(node)) return live_registers_[get_region(node).value().join];
  RegisterSet live;
  for (const NodeId successor : graph_.get_successors(node)) live |= live_registers_[successor];
  const Effects& effects = graph_.get_effects(node);
  const bool is_target = graph_[node].pc == target_pc_;
  const bool has_live_result = effects.writes_any(live);
  const bool is_control = graph_.get_successors(node).size() != 1 || graph_[node].operation == Operation::exit ||
                          graph_[node].operation == Operation::trap || graph_[node].operation == Operation::unknown;
  if (!is_target && !is_control && !has_live_result && (!effects.clobbers_memory || loaded_spaces_ == 0)) return live;

  const Instruction& instruction = graph_.get_instruction(node);
  const bool is_live_store = instruction.operation == Operation::store &&
                             (make_space_mask(instruction.accesses[0].space) & loaded_spaces_) != 0;
  if (!is_target && !is_control && !has_live_result && !is_live_store) return live;
  is_in_slice_[node] = true;
  if (instruction.operation == Operation::load && has_live_result)
    loaded_spaces_ |= make_space_mask(instruction.accesses[0].space);
  if (instruction.guard.is_true() && instruction.known()) live -= effects.written;
  if (is_target) live.general.set(launch_format::stack_pointer);
  // An instruction that is not modelled gives unknown results whatever its sources are.
  if (is_target || instruction.operation != Operation::other)
    live |= graph_.get_program().get_effects(instruction.pc).read;
  live.add(instruction.guard);
  return live;
}

void EmulationPlan::compute_slice() {
  live_registers_.resize(graph_.size());
  std::vector<NodeId> nodes = get_entry_tree().list_in_postorder();
  std::erase_if(nodes, [&](NodeId node) { return !reaches_target(node); });
  // A node's result can change only with `loaded_spaces_`, or with that of a successor or, for a branch, of its join.
  std::vector<std::uint8_t> is_stale(graph_.size(), 1);
  for (bool has_changed = true; has_changed;) {
    has_changed = false;
    for (const NodeId node : nodes) {
      if (std::exchange(is_stale[node], 0) == 0 && graph_.get_successors(node).size() < 2) continue;
      const unsigned previous_spaces = loaded_spaces_;
      RegisterSet live = compute_live_registers(node);
      if (loaded_spaces_ != previous_spaces) {
        std::ranges::fill(is_stale, 1);
        has_changed = true;
      }
      live |= live_registers_[node];
      if (live == live_registers_[node]) continue;
      live_registers_[node] = live;
      for (const NodeId predecessor : graph_.get_predecessors(node)) is_stale[predecessor] = 1;
      has_changed = true;
    }
  }
}

std::optional<NodeId> EmulationPlan::find_next_node(NodeId node) {
  NodeId& next = next_nodes_[node];
  if (next == uncomputed_node) {
    // A node outside the slice has one successor, or is a branch with a dead region.
    for (std::size_t count = 0; reaches_target(node) && !is_in_slice_[node] && count < graph_.size(); ++count) {
      const std::span<const NodeId> successors = graph_.get_successors(node);
      node = successors.size() == 1 ? successors.front() : get_region(node).value().join;
    }
    next = node;
  }
  return reaches_target(next) && is_in_slice_[next] ? std::optional(next) : std::nullopt;
}

}  // namespace gpucore::sass
