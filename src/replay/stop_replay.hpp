// The replay of the lanes, of any warp, that stopped at one PC with one call stack.
#pragma once

#include <deque>
#include <map>

#include "replay/hypothesis.hpp"

namespace gpucore::sass {

/// How far the warp may have executed past the target instruction.
enum class Skid {
  to_first_use,  ///< Not past an instruction that waits for its result.
  near_first_use,
  unbounded,
};

/// The graph for one call stack. It serves every stop in the innermost function of that stack.
struct StackGraph {
  StackGraph(const Program& program, const Thread& thread, Address target_pc, InlinePolicy policy);

  ControlFlowGraph graph;
  DominatorTree entry_tree;
};

class StopReplay {
 public:
  /// `thread` is any lane with that stop and register count.
  StopReplay(const StackGraph& stack, const Thread& thread, const Instruction& target, ReplayMode mode, Skid skid);

  /// Whether a path leads from the target to this stop.
  bool follows_target() const { return !instances_.empty(); }

  bool has_inlinable_calls() const { return graph_.has_inlinable_calls(); }

  LaneReplay replay_lane(const LaneGroup& group, const Thread& thread);
  std::vector<AddressStep> find_address_steps(const LaneGroup& group, const Thread& thread, std::size_t access_index);

  /// As the members of Replayer, for one lane.
  bool assume_straight_path(LaneReplay& lane, const LaneGroup& group, const Thread& thread);
  std::optional<Address> find_unique_address(const LaneGroup& group, const Thread& thread, std::size_t access_index,
                                             const ValueFilter& is_excluded);

 private:
  /// The target instruction in one calling context.
  struct Instance {
    NodeId node = 0;
    const DominatorTree* skid_tree = nullptr;  ///< Of the paths after it. Null if the lane stopped at it.
  };

  /// How much of the path before the target is modelled. Each costs or assumes more than the previous one.
  enum class History {
    none,
    recent,
    complete,
    direct,  ///< Complete, and no loop that contains the target is repeated after it.
  };

  void find_instances();
  std::vector<bool> find_skid_nodes(NodeId target, std::size_t reserved_step_count = 0) const;
  bool can_repeat_before_stop(std::span<const NodeId> targets) const;
  const DominatorTree& get_bypass_tree();
  Instance make_direct_instance();
  ExecutionPath make_path(const Instance& instance, History history) const;
  std::span<Hypothesis> get_hypotheses(History history);
  std::span<Hypothesis> get_straight_hypotheses();
  std::optional<LaneReplay> solve_lane(const LaneGroup& group, const Thread& thread);
  void add_assumed_addresses(LaneReplay& lane, const LaneGroup& group, const Thread& thread);
  void add_provenance(LaneReplay& lane, const LaneGroup& group, const Thread& thread);
  bool is_recent_history_exact();
  bool must_have_reached_target(const LaneGroup& group, const Thread& thread);
  bool must_have_executed_target(const LaneGroup& group, const Thread& thread);
  LaneReplay make_unknown_replay(Participation participation, std::optional<Diagnostic> reason) const;

  const Instruction& target_;
  const ControlFlowGraph& graph_;
  const DominatorTree& entry_tree_;
  PathContext context_;
  std::optional<NodeId> stop_;
  Skid skid_;
  std::deque<DominatorTree> trees_;  ///< Steps point to these.
  std::vector<Instance> instances_;
  std::optional<Instance> direct_instance_;
  bool is_target_in_graph_ = false;
  bool is_target_unavoidable_ = false;  ///< Every path from the entry to the stop contains it.
  bool may_repeat_ = false;
  std::optional<bool> is_recent_history_exact_;
  std::map<History, std::vector<Hypothesis>> hypotheses_;
  const DominatorTree* bypass_tree_ = nullptr;  ///< Of the paths that avoid the target.
  std::optional<Hypothesis> bypass_;
  std::optional<std::vector<Hypothesis>> straight_hypotheses_;  ///< One for each instance that has a straight path.
  bool avoids_slow_paths_ = false;                              ///< Of any of those.
};

}  // namespace gpucore::sass
