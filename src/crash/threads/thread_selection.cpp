#include "crash/threads/thread_selection.hpp"

#include <algorithm>
#include <bit>
#include <map>

#include "crash/threads/thread_filter.hpp"
#include "dump/coordinates.hpp"
#include "gpucore/error.hpp"
#include "io/format.hpp"
#include "messages/catalog/query.hpp"
#include "report/fault_report.hpp"

namespace gpucore {
namespace {

using LanesByWarp = std::map<const Warp*, LaneMask>;

LaneMask get_warp_lanes(const LanesByWarp& matches, const Warp* warp) {
  const auto found = matches.find(warp);
  return found == matches.end() ? 0 : found->second;
}

Diagnostic describe_verdict(Verdict verdict, Certainty certainty) {
  switch (verdict) {
    case Verdict::guilty:
      return certainty == Certainty::exact ? messages::thread_faulted() : messages::thread_likely_faulted();
    case Verdict::candidate: return messages::thread_is_candidate();
    case Verdict::innocent: return messages::thread_is_valid();
    case Verdict::not_involved: break;
  }
  return messages::thread_not_involved();
}

/// The matching thread of `site` with the strongest verdict.
std::optional<SelectedThread> select_at_site(const AnalysisCache& cache, const FaultSite& site,
                                             const LanesByWarp& matches) {
  std::vector<FaultingWarp> warps;
  std::ranges::copy_if(site.warps, std::back_inserter(warps), [&](const FaultingWarp& each) {
    return (get_warp_lanes(matches, each.warp) & each.lanes) != 0;
  });
  if (warps.empty()) return std::nullopt;

  const FaultSite narrowed = narrow_fault_site(site, std::move(warps));
  const FaultDiagnosis diagnosis = diagnose_fault(cache.get_evidence(), narrowed);
  const LaneMask lanes = get_warp_lanes(matches, diagnosis.warp);
  const auto best = std::ranges::min_element(diagnosis.lanes, {}, [&](const LaneFinding& finding) {
    return std::pair(!has_lane(lanes, finding.lane), finding.verdict);
  });
  if (best == diagnosis.lanes.end() || !has_lane(lanes, best->lane)) return std::nullopt;
  ThreadView view = make_thread_view(cache.get_code_map(), narrowed, diagnosis, best - diagnosis.lanes.begin());
  if (view.site != nullptr) view.site = &site;
  return SelectedThread{std::move(view),
                        {.verdict = best->verdict,
                         .certainty = diagnosis.certainty,
                         .description = format_diagnostic(describe_verdict(best->verdict, diagnosis.certainty))}};
}

/// Prefers the first fault's block, then its grid; without a fault, the earliest thread group.
const LaneSet* find_nearest_lanes(const AnalysisCache& cache, const LanesByWarp& matches) {
  const FaultSite* site = cache.get_fault_sites().empty() ? nullptr : &cache.get_fault_sites().front();
  const auto compute_distance = [&](const LaneSet& set) -> std::uint32_t {
    if (site == nullptr) return cache.get_thread_groups().get_group_index(set);
    if (!site->warps.empty() && site->warps.front().warp->block == set.warp->block) return 0;
    return site->grid == set.warp->block->grid ? 1 : 2;
  };
  const LaneSet* nearest = nullptr;
  std::uint32_t min_distance = 0;
  for (const LaneSet& set : cache.get_thread_index().lane_sets) {
    if ((get_warp_lanes(matches, set.warp) & set.lanes) == 0) continue;
    const std::uint32_t distance = compute_distance(set);
    if (nearest == nullptr || (distance == min_distance ? is_ordered_before(set, *nearest) : distance < min_distance)) {
      nearest = &set;
      min_distance = distance;
    }
  }
  return nearest;
}

SelectedThread select_among(const AnalysisCache& cache, const LanesByWarp& matches) {
  const std::vector<FaultSite>& sites = cache.get_fault_sites();
  for (const FaultSite& site : sites) {
    if (std::optional<SelectedThread> selected = select_at_site(cache, site, matches)) return std::move(*selected);
  }
  const bool has_exited = !sites.empty() && sites.front().warps.empty();
  const LaneSet* set = find_nearest_lanes(cache, matches);
  if (set == nullptr) {
    throw Error(ErrorKind::usage,
                format_text("the dump holds no thread{}", has_exited ? ", because the faulting warp had exited" : ""),
                Remedy::analyze_dump);
  }
  const std::vector<Thread> threads = cache.get_dump().threads(*set->warp);
  const auto lane = static_cast<std::uint32_t>(std::countr_zero(get_warp_lanes(matches, set->warp) & set->lanes));
  const auto thread = std::ranges::find(threads, lane, [](const Thread& each) { return each.lane.id; });
  return {make_thread_view(cache.get_evidence(), sites, threads.at(thread - threads.begin())),
          {.activity = compute_wait_state(cache.get_code_map(), cache.get_thread_index().stops[set->stop]).activity,
           .description = format_diagnostic(sites.empty() ? messages::thread_in_fault_free_dump()
                                            : has_exited  ? messages::thread_outlived_fault()
                                                          : messages::thread_in_other_warp())}};
}

}  // namespace

SelectedThread select_thread(const AnalysisCache& cache, const ThreadSelector& selector) {
  LanesByWarp matches;
  for (const WarpLanes& each : filter_warps(cache, selector)) matches[each.warp] = each.lanes;
  SelectedThread selected = select_among(cache, matches);
  const Thread& thread = selected.view.thread;
  selected.focus.thread = thread;
  selected.focus.kernel = describe_kernel(cache.get_code_map(), thread.device(), thread.grid());
  selected.focus.is_at_fault = selected.view.site != nullptr;
  return selected;
}

std::size_t select_frame(const ThreadSelector& selector, std::size_t frame_count) {
  const std::size_t frame = selector.frame.value_or(0);
  if (frame < frame_count) return frame;
  const std::string available = frame_count == 0   ? "no known frame"
                                : frame_count == 1 ? "only frame 0"
                                                   : format_text("frames 0-{}", frame_count - 1);
  throw Error(ErrorKind::usage, format_text("frame {} matches nothing; this thread has {}", frame, available),
              frame_count > 1 ? Remedy::list_frames : Remedy::none);
}

}  // namespace gpucore
