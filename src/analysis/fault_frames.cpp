#include "analysis/fault_frames.hpp"

#include <algorithm>

#include "analysis/attribution/thresholds.hpp"
#include "analysis/lane_comparison.hpp"
#include "analysis/threads/thread_view.hpp"

namespace gpucore {
namespace {

bool has_variables(const std::vector<Frame>& frames) {
  return std::ranges::any_of(frames, [](const Frame& frame) { return !frame.variables.empty(); });
}

std::vector<Frame> read_faulting_thread_frames(const DebugIndex& index, const FaultSite& site,
                                               const FaultDiagnosis& diagnosis) {
  const ThreadView faulting = make_thread_view(index.code(), site, diagnosis, *diagnosis.faulting_lane_index);
  std::vector<Frame> frames = read_frames_with_variables(index, faulting);
  if (!has_variables(frames)) return frames;

  std::vector<std::vector<std::vector<Variable>>> valid_lanes;  // by lane, then by frame
  for (std::size_t lane = 0; lane < diagnosis.lanes.size(); ++lane) {
    if (diagnosis.lanes[lane].verdict != Verdict::innocent) continue;
    const ThreadView view = make_thread_view(index.code(), site, diagnosis, lane);
    if (view.stack != faulting.stack) continue;
    const std::unique_ptr<StackValues> values = make_stack_values(index, view);
    auto& variables = valid_lanes.emplace_back();
    for (std::size_t i = 0; i < std::min(values->frame_count(), thresholds::max_compared_frames); ++i) {
      variables.push_back(values->variables(i));
    }
  }
  for (std::size_t i = 0; !valid_lanes.empty() && i < std::min(valid_lanes.front().size(), frames.size()); ++i) {
    std::vector<const std::vector<Variable>*> others;
    others.reserve(valid_lanes.size());
    for (const auto& lane : valid_lanes) others.push_back(&lane[i]);
    mark_outliers(frames[i].variables, others);
  }
  return frames;
}

std::vector<Frame> read_common_frames(const DebugIndex& index, const FaultSite& site, const FaultDiagnosis& diagnosis,
                                      const CallStack& stack) {
  std::vector<Frame> frames = symbolize_stack(GridCode(index.code(), *site.grid), stack);
  bool is_first = true;
  for (std::size_t lane = 0; lane < diagnosis.lanes.size() && (is_first || has_variables(frames)); ++lane) {
    if (diagnosis.lanes[lane].verdict != Verdict::candidate) continue;
    const ThreadView view = make_thread_view(index.code(), site, diagnosis, lane);
    const std::unique_ptr<StackValues> values = make_stack_values(index, view);
    for (std::size_t i = 0; i < frames.size() && frames[i].pc; ++i) {
      std::vector<Variable> variables = i < values->frame_count() ? values->variables(i) : std::vector<Variable>{};
      if (is_first) {
        frames[i].variables = std::move(variables);
      } else {
        keep_common_values(frames[i].variables, variables);
      }
    }
    is_first = false;
  }
  return frames;
}

}  // namespace

std::vector<Frame> read_fault_frames(const DebugIndex& index, const FaultSite& site, const FaultDiagnosis& diagnosis,
                                     const CallStack& stack) {
  return diagnosis.faulting_lane_index ? read_faulting_thread_frames(index, site, diagnosis)
                                       : read_common_frames(index, site, diagnosis, stack);
}

}  // namespace gpucore
