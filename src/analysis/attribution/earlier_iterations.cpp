#include "analysis/attribution/earlier_iterations.hpp"

#include <algorithm>

#include "analysis/attribution/address_distances.hpp"
#include "analysis/attribution/thresholds.hpp"
#include "replay/forward_emulator.hpp"

namespace gpucore {
namespace {

/// One execution of the access by one lane.
struct LaneExecution {
  std::size_t lane_index = 0;
  std::size_t iteration = 0;  ///< How many times the lane had reached the instruction before.
  Address address = 0;
  bool is_speculative = false;
  std::uint64_t distance = 0;  ///< From its buffer. 0 if the address is proved invalid, or is not global.
  bool is_beyond_driver_memory = false;
};

struct LaneHistory {
  std::optional<LaneExecution> first_invalid;
  std::optional<LaneExecution> highest;  ///< Not speculative.
  std::uint64_t usual_distance = 0;      ///< The greatest before `first_invalid`.
  bool has_known_address = false;
};

bool is_outlier_execution(const LaneExecution& execution, std::uint64_t usual_distance) {
  return is_outlier(execution.distance, usual_distance) ||
         (execution.is_beyond_driver_memory && execution.distance >= thresholds::min_outlier_distance &&
          execution.distance / thresholds::min_separated_outlier_ratio >= usual_distance);
}

/// Without a memory map, a loop that ends just past a page boundary has probably overrun its buffer.
bool is_probable_overrun(const AccessContext& context, std::span<const LaneExecution> last_executions) {
  if (last_executions.empty() || context.error_kind != AccessErrorKind::unmapped || context.has_complete_map())
    return false;
  const auto [lowest, highest] = std::ranges::minmax(last_executions, {}, &LaneExecution::address);
  return ends_just_past_page(lowest.address, highest.address);
}

class IterationSearch {
 public:
  IterationSearch(const AccessContext& context, std::span<const Thread> threads, std::span<const LaneAccess> lanes)
      : emulator_(context.evidence->get_code_map(), threads, context.instruction->pc),
        context_(context),
        lanes_(lanes) {
    for (const LaneAccess& lane : lanes) {
      if (lane.verdict == Verdict::guilty || lane.verdict == Verdict::not_involved) continue;
      has_valid_lanes_ |= lane.violation == AddressViolation::none;
      if (is_located(lane)) usual_distance_ = std::max(usual_distance_, compute_distance(context, lanes, lane));
    }
  }

  /// Memory may have changed since the lane read it, so an invalid access counts only if the emulation goes on to
  /// reach the replayed address.
  LaneHistory emulate_lane(std::size_t lane_index) {
    const LaneAccess& lane = lanes_[lane_index];
    bool is_confirmed = false;
    LaneHistory history;
    std::size_t iteration = 0;
    emulator_.scan_executions(*lane.thread, [&](const sass::Execution& emulated) {
      // A speculative address would be weaker evidence than the one for which the lane is known to have faulted.
      if (emulated.is_speculative && lane.verdict == Verdict::guilty && lane.address.is_known()) return true;
      const sass::ReplayedAccess& access = emulated.accesses[context_.access_index];
      LaneExecution execution{lane_index, iteration++, access.address.ones, emulated.is_speculative};
      const bool is_unresolved = !access.address.is_known() && !history.has_known_address;
      if (is_unresolved && iteration >= thresholds::max_unresolved_iterations) return true;
      if (!access.is_skipped && access.address.is_known()) {
        history.has_known_address = true;
        LaneAccess checked = check_address(context_, access, lane);
        if (!checked.base) checked.base = lane.base;
        if (!is_violation(checked.violation) && checked.space == AddressSpace::global)
          execution.distance = compute_distance(context_, lanes_, checked);
        execution.is_beyond_driver_memory =
            execution.distance > history.usual_distance * thresholds::min_separated_outlier_ratio &&
            is_beyond_driver_memory(context_.get_grid(), checked);
        if (!history.first_invalid && is_invalid(checked, execution)) history.first_invalid = execution;
        if (!history.first_invalid) history.usual_distance = std::max(history.usual_distance, execution.distance);
        if (!execution.is_speculative && (!history.highest || execution.address > history.highest->address))
          history.highest = execution;
      }
      const bool must_match_replay = lane.has_executed() && !lane.replay->is_assumed;
      is_confirmed = history.first_invalid && !(must_match_replay && access.address.contradicts(lane.address));
      return is_confirmed;
    });
    if (!is_confirmed) history.first_invalid.reset();
    return history;
  }

  std::optional<sass::LaneReplay> emulate_until(const LaneExecution& execution) {
    std::size_t iteration = 0;
    return emulator_.run_until(*lanes_[execution.lane_index].thread,
                               [&](const sass::Execution&) { return iteration++ == execution.iteration; });
  }

 private:
  bool is_invalid(const LaneAccess& lane, LaneExecution execution) const {
    const bool may_be_external = lane.violation == AddressViolation::unmapped &&
                                 (lane.base ? !context_.is_in(*lane.base, MemoryKind::device) : !has_valid_lanes_);
    if ((is_violation(lane.violation) && !may_be_external) || is_far_below_stack(context_, lane)) return true;
    if (lane.violation == AddressViolation::none || lane.space != AddressSpace::global ||
        context_.error_kind != AccessErrorKind::unmapped) {
      return false;
    }
    execution.distance = compute_distance(context_, lanes_, lane);
    return is_outlier_execution(execution, usual_distance_);
  }

  sass::ForwardEmulator emulator_;
  const AccessContext& context_;
  std::span<const LaneAccess> lanes_;
  std::uint64_t usual_distance_ = 0;
  bool has_valid_lanes_ = false;
};

/// Keeps a speculative execution of `invalid` only if there is no other, and it must be the fault: its address is
/// proved invalid, or is an outlier among all executions.
void drop_uncertain_speculation(std::vector<LaneExecution>& invalid, std::uint64_t usual_distance) {
  if (invalid.size() == 1 && (invalid[0].distance == 0 || is_outlier_execution(invalid[0], usual_distance))) return;
  std::erase_if(invalid, [](const LaneExecution& execution) { return execution.is_speculative; });
}

}  // namespace

std::map<std::size_t, sass::LaneReplay> find_earlier_iterations(const AccessContext& context,
                                                                std::span<const Thread> threads,
                                                                const LaneClassification& classification) {
  const std::vector<LaneAccess>& lanes = classification.lanes;
  const std::optional<std::size_t> faulting = classification.find_first_lane(Verdict::guilty);
  if (faulting && lanes[*faulting].address.is_known() && !lanes[*faulting].replay->may_have_repeated) return {};

  IterationSearch search(context, threads, lanes);
  std::uint64_t usual_distance = 0;
  std::vector<LaneExecution> invalid;
  std::vector<LaneExecution> highest;
  for (std::size_t i = 0; i < lanes.size(); ++i) {
    const bool is_undecided = lanes[i].is_candidate() || lanes[i].replay->may_have_repeated;
    if (faulting ? lanes[i].verdict != Verdict::guilty : !is_undecided) continue;
    const LaneHistory history = search.emulate_lane(i);
    if (history.first_invalid) invalid.push_back(*history.first_invalid);
    if (history.highest) highest.push_back(*history.highest);
    usual_distance = std::max(usual_distance, history.usual_distance);
  }
  drop_uncertain_speculation(invalid, usual_distance);
  if (!faulting && !invalid.empty()) {
    // The warp may not have reached the later iterations.
    const std::size_t first_iteration = std::ranges::min(invalid, {}, &LaneExecution::iteration).iteration;
    std::erase_if(invalid, [&](const LaneExecution& execution) { return execution.iteration != first_iteration; });
  }
  const bool is_overrun = !faulting && invalid.empty() && is_probable_overrun(context, highest);

  std::map<std::size_t, sass::LaneReplay> replays;
  for (const LaneExecution& execution : is_overrun ? highest : invalid) {
    const LaneAccess& lane = lanes[execution.lane_index];
    if (lane.has_executed() && lane.address.get_constant() == execution.address) continue;
    if (std::optional<sass::LaneReplay> replay = search.emulate_until(execution)) {
      replay->may_have_repeated = lane.replay->may_have_repeated;
      replay->is_earlier_iteration = true;
      replays.emplace(execution.lane_index, std::move(*replay));
    }
  }
  return replays;
}

}  // namespace gpucore
