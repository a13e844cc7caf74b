#include "replay/stop_replay.hpp"

#include <algorithm>
#include <utility>

#include "messages/catalog/replay.hpp"
#include "replay/straight_path.hpp"
#include "values/stack_values.hpp"

namespace gpucore::sass {
namespace {

constexpr std::size_t recent_history_length = 64;
constexpr std::size_t complete_history_length = 2048;

/// A warp stops within a few thousand cycles of its fault.
constexpr std::size_t max_skid_length = 8192;
constexpr std::size_t max_instance_count = 16;
constexpr std::size_t max_path_case_count = 16;

/// A fault that the SM detects itself was seen to stop the warp within 3 instructions of the data's first use.
constexpr unsigned max_steps_past_first_use = 12;

/// Only feasible cases are split further, and the first one that recovers nothing ends the search.
constexpr std::size_t max_straight_case_count = 128;

/// Replaces the addresses of `lane` with those that `assumed` derived under assumptions.
void adopt_addresses(LaneReplay& lane, LaneReplay assumed) {
  for (std::size_t i = 0; i < lane.accesses.size(); ++i) {
    std::optional<std::uint64_t>& base = assumed.accesses[i].base_parameter;
    if (!base) base = lane.accesses[i].base_parameter;
  }
  lane.accesses = std::move(assumed.accesses);
  lane.results = std::move(assumed.results);
  lane.unavailable_reason = std::move(assumed.unavailable_reason);
  lane.is_assumed = true;
}

/// Whether the high word of the address is within 2^12 of its base's, as that of an unrelated value seldom is.
bool has_plausible_high_word(const Program& program, const ReplayedAccess& access) {
  constexpr std::uint64_t max_difference = 1U << 12U;
  const auto base =
      access.base_parameter ? program.read_constant_word(0, *access.base_parameter + word_size) : std::nullopt;
  return access.address.is_known() && base > max_difference &&
         (access.address.ones >> word_bits) - *base + max_difference < 2 * max_difference;
}

}  // namespace

StackGraph::StackGraph(const Program& program, const Thread& thread, Address target_pc, InlinePolicy policy)
    : graph(program, pcs_at_stop(thread), target_pc, policy), entry_tree(graph) {}

StopReplay::StopReplay(const StackGraph& stack, const Thread& thread, const Instruction& target, ReplayMode mode,
                       Skid skid)
    : target_(target),
      graph_(stack.graph),
      entry_tree_(stack.entry_tree),
      context_{stack.graph, mode, thread.registers.size(), thread.uniform_registers.size()},
      stop_(graph_.find_node(thread.lane.pc)),
      skid_(skid) {
  if (!stop_) return;
  if (mode == ReplayMode::operands && thread.lane.pc == target.pc) {
    instances_.push_back({*stop_});
    is_target_in_graph_ = is_target_unavoidable_ = true;
  } else {
    find_instances();
  }
}

/// The nodes that the warp can have executed after `target`, without executing the target instruction again. The
/// limit on the steps past the first use is lowered by `reserved_step_count`.
std::vector<bool> StopReplay::find_skid_nodes(NodeId target, std::size_t reserved_step_count) const {
  std::vector<bool> is_executable(graph_.size());
  std::vector<NodeId> pending(graph_.get_successors(target).begin(), graph_.get_successors(target).end());
  const auto visit = [&](NodeId node) {
    if (is_executable[node] || graph_[node].pc == target_.pc) return;
    is_executable[node] = true;
    for (const NodeId successor : graph_.get_successors(node)) pending.push_back(successor);
  };
  const unsigned scoreboard = skid_ == Skid::unbounded ? 0 : 1U << target_.schedule.write_scoreboard.value_or(0);
  std::vector<NodeId> users;
  while (!pending.empty()) {
    const NodeId node = pending.back();
    pending.pop_back();
    if ((graph_[node].wait_mask & scoreboard) == 0) {
      visit(node);
    } else {
      users.push_back(node);
    }
  }
  for (std::size_t step = reserved_step_count; skid_ == Skid::near_first_use && step < max_steps_past_first_use;
       ++step) {
    for (const NodeId node : users) visit(node);
    users = std::exchange(pending, {});
  }
  return is_executable;
}

/// For Skid::near_first_use: whether the steps past the first use suffice to go from one of `targets` to another, and
/// from there to the stop. A chain of dominators is no longer than any path.
bool StopReplay::can_repeat_before_stop(std::span<const NodeId> targets) const {
  return std::ranges::any_of(instances_, [&](const Instance& last) {
    const std::size_t step_count = last.skid_tree->make_chain(*stop_, max_steps_past_first_use).size();
    return std::ranges::any_of(targets, [&](NodeId first) {
      const std::vector<bool> is_executable = find_skid_nodes(first, step_count);
      return std::ranges::any_of(graph_.get_predecessors(last.node),
                                 [&](NodeId node) { return node == first || is_executable[node]; });
    });
  });
}

void StopReplay::find_instances() {
  const std::vector<NodeId> nodes = graph_.find_instances(target_.pc);
  is_target_in_graph_ = !nodes.empty() && nodes.size() <= max_instance_count;
  if (!is_target_in_graph_) return;
  bool reaches_target_again = false;
  for (const NodeId node : nodes) {
    const std::vector<bool> is_executable = find_skid_nodes(node);
    const DominatorTree& tree = trees_.emplace_back(graph_, node, [&](NodeId next) { return !is_executable[next]; });
    reaches_target_again |= std::ranges::any_of(nodes, [&](NodeId other) { return tree.is_reachable(other); });
    is_target_unavoidable_ |= entry_tree_.dominates(node, *stop_);
    if (tree.is_reachable(*stop_)) instances_.push_back({node, &tree});
  }
  if (!is_target_unavoidable_ && nodes.size() > 1 && follows_target() && graph_.is_complete()) {
    is_target_unavoidable_ = !get_bypass_tree().is_reachable(*stop_);
  }
  const Function* function = graph_.get_program().find_function(target_.pc);
  const bool has_several_callers = function != nullptr && graph_.count_calls_to(function->address) > 1;
  if (skid_ != Skid::to_first_use) may_repeat_ = reaches_target_again;
  if (skid_ == Skid::near_first_use && may_repeat_) may_repeat_ = can_repeat_before_stop(nodes);
  if (skid_ == Skid::unbounded) may_repeat_ |= has_several_callers || !graph_.is_complete();
}

const DominatorTree& StopReplay::get_bypass_tree() {
  if (bypass_tree_ == nullptr) {
    bypass_tree_ =
        &trees_.emplace_back(graph_, std::nullopt, [&](NodeId node) { return graph_[node].pc == target_.pc; });
  }
  return *bypass_tree_;
}

ExecutionPath StopReplay::make_path(const Instance& instance, History history) const {
  const bool is_complete = history == History::complete || history == History::direct;
  const std::size_t length = is_complete                  ? complete_history_length
                             : history == History::recent ? recent_history_length
                                                          : 0;
  ExecutionPath path{.steps = entry_tree_.make_chain(instance.node, length + 1), .models_loops = is_complete};
  path.target_step = path.steps.size() - 1;
  if (instance.skid_tree != nullptr) {
    const DominatorChain skid = instance.skid_tree->make_chain(*stop_, graph_.size());
    path.steps.insert(path.steps.end(), skid.begin(), skid.end());
  }
  return path;
}

/// The instance nearest to the stop, with only those paths after it that execute none of its dominators again.
StopReplay::Instance StopReplay::make_direct_instance() {
  const Instance nearest = std::ranges::min(instances_, {}, [&](const Instance& instance) {
    return instance.skid_tree->make_chain(*stop_, max_skid_length).size();
  });
  std::vector<bool> is_executable = find_skid_nodes(nearest.node);
  bool repeats_dominator = false;
  for (const Step& step : entry_tree_.make_chain(nearest.node, graph_.size())) {
    repeats_dominator |= is_executable[step.node];
    is_executable[step.node] = false;
  }
  if (!repeats_dominator) return nearest;
  const DominatorTree& tree =
      trees_.emplace_back(graph_, nearest.node, [&](NodeId node) { return !is_executable[node]; });
  return tree.is_reachable(*stop_) ? Instance{nearest.node, &tree} : nearest;
}

std::span<Hypothesis> StopReplay::get_hypotheses(History history) {
  if (history == History::direct && !direct_instance_) direct_instance_ = make_direct_instance();
  // Without a loop around the target the two paths are equal, and they share their models.
  if (history == History::direct && instances_.size() == 1 && direct_instance_->skid_tree == instances_[0].skid_tree) {
    history = History::complete;
  }
  std::vector<Hypothesis>& hypotheses = hypotheses_[history];
  if (!hypotheses.empty()) return hypotheses;
  if (history == History::direct) {
    hypotheses.emplace_back(context_, make_path(*direct_instance_, history), max_path_case_count);
    return hypotheses;
  }
  for (const Instance& instance : instances_) {
    hypotheses.emplace_back(context_, make_path(instance, history),
                            history == History::complete ? max_path_case_count / instances_.size() : 0);
  }
  return hypotheses;
}

std::optional<LaneReplay> StopReplay::solve_lane(const LaneGroup& group, const Thread& thread) {
  std::optional<LaneReplay> lane =
      solve_hypotheses(get_hypotheses(History::recent), group, thread, {}, {.requires_known = true});
  if (!lane) return lane;
  if (is_fully_known(*lane) && is_target_unavoidable_ && target_.guard.is_true()) {
    add_provenance(*lane, group, thread);
    return lane;
  }
  const MemoryTrust trust = is_fully_known(*lane) ? MemoryTrust::thread_private : MemoryTrust::unwritten;
  return solve_hypotheses(get_hypotheses(History::complete), group, thread, {.memory = trust});
}

void StopReplay::add_assumed_addresses(LaneReplay& lane, const LaneGroup& group, const Thread& thread) {
  auto direct =
      solve_hypotheses(get_hypotheses(History::direct), group, thread, {.memory = MemoryTrust::unchanged}, {&lane});
  if (direct && is_more_precise(*direct, lane)) adopt_addresses(lane, std::move(*direct));
}

std::span<Hypothesis> StopReplay::get_straight_hypotheses() {
  if (straight_hypotheses_) return *straight_hypotheses_;
  std::vector<Hypothesis>& hypotheses = straight_hypotheses_.emplace();
  for (const Instance& instance : instances_) {
    const auto skid = make_straight_skid(entry_tree_, instance.node, *stop_, find_skid_nodes(instance.node), trees_);
    if (!skid) continue;
    ExecutionPath path = make_path({instance.node}, History::complete);
    path.steps.insert(path.steps.end(), skid->steps.begin(), skid->steps.end());
    hypotheses.emplace_back(context_, std::move(path), max_straight_case_count);
    avoids_slow_paths_ |= skid->avoids_slow_paths;
  }
  return hypotheses;
}

bool StopReplay::assume_straight_path(LaneReplay& lane, const LaneGroup& group, const Thread& thread) {
  auto straight = solve_hypotheses(get_straight_hypotheses(), group, thread, {.memory = MemoryTrust::staged}, {&lane});
  if (!straight || !is_more_precise(*straight, lane)) return false;
  if (avoids_slow_paths_ && !has_plausible_high_word(graph_.get_program(), straight->accesses.front())) return false;
  adopt_addresses(lane, std::move(*straight));
  return true;
}

std::optional<Address> StopReplay::find_unique_address(const LaneGroup& group, const Thread& thread,
                                                       std::size_t access_index, const ValueFilter& is_excluded) {
  CaseValues addresses;
  for (Hypothesis& hypothesis : get_hypotheses(History::complete))
    hypothesis.get_solver(group).enumerate_addresses(thread, access_index, is_excluded, addresses);
  return addresses.find_unique_value();
}

/// Adds the base pointers and source loads that lie before the recent history, or before a loop.
void StopReplay::add_provenance(LaneReplay& lane, const LaneGroup& group, const Thread& thread) {
  if (context_.mode != ReplayMode::fault || instances_.size() != 1) return;
  std::optional<LaneReplay> complete;
  for (std::size_t i = 0; i < lane.accesses.size(); ++i) {
    ReplayedAccess& access = lane.accesses[i];
    const AddressSpace space = target_.accesses[i].space;
    if (space != AddressSpace::global && space != AddressSpace::generic) continue;
    if (access.base_parameter && (access.depends_on_load || is_recent_history_exact())) continue;
    if (!complete) complete = get_hypotheses(History::complete).front().get_solver(group).solve_lane(thread, {});
    if (!complete) return;
    if (!access.base_parameter) access.base_parameter = complete->accesses[i].base_parameter;
    if (access.sources.empty()) access.sources = std::move(complete->accesses[i].sources);
    access.depends_on_load |= complete->accesses[i].depends_on_load;
  }
}

/// Whether the recent history starts at the entry and has no loop, so that the complete history adds nothing.
bool StopReplay::is_recent_history_exact() {
  if (!is_recent_history_exact_) {
    const DominatorChain chain = entry_tree_.make_chain(instances_.front().node, recent_history_length + 1);
    is_recent_history_exact_ =
        chain.front().node == ControlFlowGraph::entry && std::ranges::none_of(chain, [](const Step& step) {
          return step.gap != nullptr && step.gap->get_gap(step.node).is_loop;
        });
  }
  return *is_recent_history_exact_;
}

bool StopReplay::must_have_reached_target(const LaneGroup& group, const Thread& thread) {
  if (is_target_unavoidable_) return true;
  if (!graph_.is_complete()) return false;
  if (!bypass_)
    bypass_.emplace(context_, ExecutionPath{get_bypass_tree().make_chain(*stop_, complete_history_length)}, 0);
  return !bypass_->get_solver(group).is_feasible(thread, {});
}

bool StopReplay::must_have_executed_target(const LaneGroup& group, const Thread& thread) {
  return must_have_reached_target(group, thread) &&
         (!target_.known() || target_.guard.is_true() ||
          !solve_hypotheses(get_hypotheses(History::complete), group, thread, {.guard_held = false},
                            {.requires_known = true}));
}

LaneReplay StopReplay::make_unknown_replay(Participation participation, std::optional<Diagnostic> reason) const {
  return {.participation = participation,
          .accesses = std::vector<ReplayedAccess>(target_.accesses.size()),
          .may_have_repeated = may_repeat_,
          .unavailable_reason = std::move(reason),
          .operands = std::vector<KnownBits>(context_.mode == ReplayMode::operands ? target_.sources.size() : 0)};
}

LaneReplay StopReplay::replay_lane(const LaneGroup& group, const Thread& thread) {
  if (!follows_target()) {
    const bool is_proved = is_target_in_graph_ && graph_.is_complete();
    return make_unknown_replay(is_proved ? Participation::no : Participation::possible, messages::replay_no_path());
  }
  std::optional<LaneReplay> lane = solve_lane(group, thread);
  if (!lane) {
    if (!is_target_unavoidable_ || !target_.guard.is_true()) return make_unknown_replay(Participation::no, {});
    // The lane executed the instruction, so the model of the history before it must be wrong.
    lane = solve_hypotheses(get_hypotheses(History::none), group, thread, {});
    if (!lane) return make_unknown_replay(Participation::certain, messages::replay_contradiction());
  } else if (!is_fully_known(*lane) && context_.mode == ReplayMode::fault) {
    add_assumed_addresses(*lane, group, thread);
  }
  lane->participation = must_have_executed_target(group, thread) ? Participation::certain : Participation::possible;
  lane->may_have_repeated = may_repeat_;
  return std::move(*lane);
}

std::vector<AddressStep> StopReplay::find_address_steps(const LaneGroup& group, const Thread& thread,
                                                        std::size_t access_index) {
  for (Hypothesis& hypothesis : get_hypotheses(History::complete)) {
    std::vector<AddressStep> steps =
        hypothesis.get_solver(group).find_address_steps(thread, {.memory = MemoryTrust::unwritten}, access_index);
    if (!steps.empty()) return steps;
  }
  return {};
}

}  // namespace gpucore::sass
