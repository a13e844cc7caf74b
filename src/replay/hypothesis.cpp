#include "replay/hypothesis.hpp"

#include <algorithm>

#include "messages/catalog/replay.hpp"

namespace gpucore::sass {
namespace {

void intersect_files(Registers::File& file, const Registers::File& other) {
  for (std::size_t i = 0; i < file.size(); ++i) {
    if (file[i] != other[i]) file[i].reset();
  }
}

void intersect_values(std::vector<KnownBits>& values, const std::vector<KnownBits>& other) {
  values.resize(std::min(values.size(), other.size()));
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = intersect_known_bits(values[i], other[i]);
}

/// Keeps what both agree on. They are of one instruction in one lane, so their lists have equal sizes.
void intersect_replays(LaneReplay& lane, const LaneReplay& other) {
  for (std::size_t i = 0; i < lane.accesses.size(); ++i) {
    ReplayedAccess& access = lane.accesses[i];
    access.address = intersect_known_bits(access.address, other.accesses[i].address);
    access.range = unite_ranges(access.range, other.accesses[i].range);
    access.is_skipped &= other.accesses[i].is_skipped;
    access.depends_on_load &= other.accesses[i].depends_on_load;
    if (access.base_parameter != other.accesses[i].base_parameter) access.base_parameter.reset();
    if (access.sources != other.accesses[i].sources) access.sources.clear();
  }
  intersect_values(lane.results, other.results);
  intersect_values(lane.operands, other.operands);
  intersect_files(lane.registers.general, other.registers.general);
  intersect_files(lane.registers.uniform, other.registers.uniform);
  intersect_files(lane.registers.predicates, other.registers.predicates);
  intersect_files(lane.registers.uniform_predicates, other.registers.uniform_predicates);
  if (lane.missing_data && other.missing_data && lane.missing_data->sources == other.missing_data->sources) {
    KnownBits& trial_address = lane.missing_data->trial_address;
    trial_address = intersect_known_bits(trial_address, other.missing_data->trial_address);
  } else {
    lane.missing_data.reset();
  }
  lane.passed_branch |= other.passed_branch;
  lane.supplied_address &= other.supplied_address;
  if (!lane.unavailable_reason) lane.unavailable_reason = other.unavailable_reason;
  if (!lane.unavailable_reason && !is_fully_known(lane)) lane.unavailable_reason = messages::replay_unknown_branch();
}

}  // namespace

PathSolver& Hypothesis::get_solver(const LaneGroup& group) {
  if (!model_) model_ = std::make_unique<PathModel>(*context_, std::move(path_));
  if (!solver_ || solver_group_id_ != group.id) {
    solver_ = std::make_unique<PathSolver>(*model_, group);
    solver_group_id_ = group.id;
  }
  return *solver_;
}

// NOLINTBEGIN(misc-no-recursion): `max_case_count_` at least halves at each level.
std::optional<LaneReplay> Hypothesis::solve_lane(const LaneGroup& group, const Thread& thread, Assumptions assumptions,
                                                 PrecisionFilter filter) {
  std::optional<LaneReplay> unsplit = get_solver(group).solve_lane(thread, assumptions, filter);
  if (!unsplit || is_fully_known(*unsplit) || max_case_count_ < 2) return unsplit;
  if (!is_split_) {
    is_split_ = true;
    std::vector<ExecutionPath> paths = model_->split_path();
    for (ExecutionPath& path : paths) {
      cases_.emplace_back(*context_, std::move(path), max_case_count_ / std::max<std::size_t>(paths.size(), 2));
    }
  }
  if (cases_.empty()) return unsplit;
  if (is_accepted(*unsplit, filter)) filter.baseline = &*unsplit;
  std::optional<LaneReplay> split = solve_hypotheses(cases_, group, thread, assumptions, filter);
  return split && !is_accepted(*split, filter) ? std::move(unsplit) : std::move(split);
}

std::optional<LaneReplay> solve_hypotheses(std::span<Hypothesis> hypotheses, const LaneGroup& group,
                                           const Thread& thread, Assumptions assumptions, PrecisionFilter filter) {
  std::optional<LaneReplay> common;
  for (Hypothesis& hypothesis : hypotheses) {
    std::optional<LaneReplay> lane = hypothesis.solve_lane(group, thread, assumptions, filter);
    if (!lane) continue;
    if (!is_accepted(*lane, filter)) return lane;
    if (common) {
      intersect_replays(*common, *lane);
      if (!is_accepted(*common, filter)) break;
    } else {
      common = std::move(lane);
    }
  }
  return common;
}
// NOLINTEND(misc-no-recursion)

}  // namespace gpucore::sass
