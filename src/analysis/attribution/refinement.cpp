#include "analysis/attribution/refinement.hpp"

#include <algorithm>
#include <utility>

#include "analysis/attribution/bulk_copies.hpp"
#include "analysis/attribution/earlier_iterations.hpp"
#include "analysis/attribution/thresholds.hpp"
#include "formats/address_spaces.hpp"
#include "messages/catalog/attribution.hpp"
#include "messages/catalog/replay.hpp"
#include "replay/forward_emulator.hpp"

namespace gpucore {
namespace {

void reclassify_lanes(AccessAttribution& warp) {
  warp.classification = classify_access(warp.context, warp.threads, warp.replay);
}

sass::ForwardEmulator make_emulator(const AccessAttribution& warp) {
  return {warp.context.evidence->get_code_map(), warp.threads, warp.replay.instruction.pc};
}

void try_earlier_iterations(AccessAttribution& warp) {
  auto earlier = find_earlier_iterations(warp.context, warp.threads, warp.classification);
  for (auto& [lane_index, lane_replay] : earlier) warp.replay.lanes[lane_index] = std::move(lane_replay);
  if (!earlier.empty()) reclassify_lanes(warp);
}

bool has_faulting_address(const LaneClassification& classification) {
  const std::optional<std::size_t> index = classification.representative_index;
  return index && classification.lanes[*index].address.is_known();
}

/// Keeps the assumed addresses only if they give a faulting lane, or the address of the one that was known.
void try_straight_paths(AccessAttribution& warp, sass::Replayer& replayer) {
  std::vector<sass::LaneReplay> original = warp.replay.lanes;
  if (!replayer.assume_straight_paths(warp.threads, warp.replay)) return;
  LaneClassification assumed = classify_access(warp.context, warp.threads, warp.replay);
  const std::optional<std::size_t> faulting = warp.classification.find_first_lane(Verdict::guilty);
  if (assumed.certainty != Certainty::unknown &&
      (!faulting || (faulting == assumed.representative_index && has_faulting_address(assumed)))) {
    warp.classification = std::move(assumed);
  } else {
    std::ranges::move(original, warp.replay.lanes.begin());  // the classification points to these elements
  }
}

/// The access of `thread` if emulation reaches the instruction exactly once, and with a known address.
std::optional<sass::ReplayedAccess> emulate_sole_access(sass::ForwardEmulator& emulator, const Thread& thread,
                                                        std::size_t access_index) {
  std::optional<sass::ReplayedAccess> access;
  bool is_rejected = false;
  emulator.scan_executions(thread, [&](const sass::Execution& execution) {
    const sass::ReplayedAccess& emulated = execution.accesses[access_index];
    is_rejected = std::exchange(access, emulated) || !emulated.address.is_known();
    return is_rejected;
  });
  return is_rejected ? std::nullopt : access;
}

/// Replay loses a value that was selected by a branch whose condition is overwritten. Emulation gives each candidate
/// the address that it used if it executed the instruction. They are kept only if they give a faulting lane.
void try_emulated_addresses(AccessAttribution& warp) {
  if (std::ranges::any_of(warp.replay.lanes, &sass::LaneReplay::may_have_repeated)) return;
  const std::size_t access_index = warp.context.access_index;
  sass::ForwardEmulator emulator = make_emulator(warp);
  std::vector<std::pair<std::size_t, sass::LaneReplay>> replays;
  for (std::size_t i = 0; i < warp.threads.size(); ++i) {
    const LaneAccess& lane = warp.classification.lanes[i];
    if (!lane.is_candidate() || lane.address.is_known()) continue;
    if (depends_on_load(warp.context, lane)) return;
    std::optional<sass::ReplayedAccess> access = emulate_sole_access(emulator, warp.threads[i], access_index);
    if (!access || access->address.contradicts(lane.address)) return;
    sass::LaneReplay& replay = replays.emplace_back(i, warp.replay.lanes[i]).second;
    replay.accesses[access_index] = std::move(*access);
    replay.unavailable_reason.reset();
    replay.is_assumed = true;
  }
  const auto swap_replays = [&] {
    for (auto& [index, replay] : replays) std::swap(warp.replay.lanes[index], replay);
  };
  swap_replays();
  LaneClassification emulated = classify_access(warp.context, warp.threads, warp.replay);
  if (emulated.certainty == Certainty::unknown) return swap_replays();
  warp.classification = std::move(emulated);
}

/// Emulates the candidates from the kernel's entry, to show that they executed the instruction.
void confirm_participation(AccessAttribution& warp) {
  sass::ForwardEmulator emulator = make_emulator(warp);
  bool has_changed = false;
  for (std::size_t i = 0; i < warp.threads.size(); ++i) {
    const LaneAccess& lane = warp.classification.lanes[i];
    if (!lane.is_candidate() || lane.has_executed() || !emulator.find_past_execution(warp.threads[i])) continue;
    warp.replay.lanes[i].participation = sass::Participation::certain;
    warp.replay.lanes[i].is_assumed = has_changed = true;
  }
  if (has_changed) reclassify_lanes(warp);
}

/// The exception is a fact about the faulting lane's address: it rules out each case in which that would be valid.
void try_case_analysis(AccessAttribution& warp, sass::Replayer& replayer) {
  const std::optional<std::size_t> index = warp.classification.find_first_lane(Verdict::guilty);
  if (!index) return;
  LaneAccess& lane = warp.classification.lanes[*index];
  sass::LaneReplay& replay = warp.replay.lanes[*index];
  if (replay.may_have_repeated) return;
  sass::ReplayedAccess& access = replay.accesses[warp.context.access_index];
  const auto address = replayer.find_unique_address(warp.threads, *index, warp.context.access_index, [&](auto bits) {
    return check_address(warp.context, {bits}, lane).violation == AddressViolation::none;
  });
  if (!address || access.address.contradicts(sass::KnownBits::make_constant(*address))) return;
  access.address = sass::KnownBits::make_constant(*address);
  replay.unavailable_reason.reset();
  lane = check_address(warp.context, access, lane);
  warp.classification.evidence.push_back(messages::only_invalid_case());
}

/// Replay loses a base pointer at a join of paths that both write it. Emulation follows the path that the lane took.
void trace_base_pointer(AccessAttribution& warp) {
  const AccessContext& context = warp.context;
  const LaneAccess& faulting = warp.classification.lanes[warp.classification.representative_index.value()];
  if (faulting.base || faulting.space != AddressSpace::global || context.error_kind != AccessErrorKind::unmapped ||
      faulting.address.ones < address_format::null_region_size) {
    return;
  }
  const auto replay = make_emulator(warp).run_until(*faulting.thread, [&](const sass::Execution& execution) {
    return !execution.accesses[context.access_index].address.contradicts(faulting.address);
  });
  if (!replay) return;
  const sass::ReplayedAccess& emulated = replay->accesses[context.access_index];
  const std::optional<Address> base = check_address(context, emulated, faulting).base;
  if (!base || (replay->is_speculative && !emulated.address.is_known())) return;
  for (std::size_t i = 0; i < warp.threads.size(); ++i) {
    LaneAccess& lane = warp.classification.lanes[i];
    const bool is_near_base = lane.address.is_known() && lane.address.ones - *base < thresholds::max_untraced_offset;
    if (lane.base || (&lane != &faulting && !is_near_base)) continue;
    lane.base = base;
    warp.replay.lanes[i].accesses[context.access_index].base_parameter = emulated.base_parameter;
  }
}

/// A copy is asynchronous, so its issuer has often issued more by the time that the warp stops.
void refine_bulk_copy(AccessAttribution& warp) {
  const std::vector<LaneAccess>& lanes = warp.classification.lanes;
  const auto is_involved = [](const LaneAccess& lane) { return lane.verdict != Verdict::not_involved; };
  if (warp.context.error_kind != AccessErrorKind::unmapped || std::ranges::count_if(lanes, is_involved) != 1) return;
  const auto issuer = std::ranges::find_if(lanes, is_involved);
  const bool is_tensor = is_tensor_access(warp.context);
  if (is_tensor ? is_violation(issuer->violation) || find_invalid_byte(warp.context, *issuer)
                : has_faulting_address(warp.classification)) {
    return;
  }
  sass::LaneReplay& replay = warp.replay.lanes[issuer - lanes.begin()];
  if (std::optional<sass::LaneReplay> copy = find_faulting_copy(warp.context, warp.threads, *issuer)) {
    replay = std::move(*copy);
    for (sass::LaneReplay& lane : warp.replay.lanes) {
      lane.may_have_repeated = false;
      if (&lane != &replay) lane.participation = sass::Participation::no;
    }
    if (!warp.context.size) warp.context.size = find_bulk_size(warp.replay.instruction, replay.registers.uniform);
  } else if (!is_tensor && issuer->address.is_known() && replay.may_have_repeated) {
    replay.accesses[warp.context.access_index].address = {};
    replay.accesses[warp.context.access_index].range = {};
    replay.unavailable_reason = messages::replay_only_last_copy();
  } else {
    return;
  }
  reclassify_lanes(warp);
}

}  // namespace

void refine_attribution(AccessAttribution& warp, sass::Replayer& replayer) {
  if (is_bulk_copy(warp.replay.instruction)) return refine_bulk_copy(warp);
  try_earlier_iterations(warp);
  if (!has_faulting_address(warp.classification)) try_straight_paths(warp, replayer);
  if (warp.classification.certainty == Certainty::unknown) try_emulated_addresses(warp);
  if (warp.classification.has_unconfirmed_lanes) confirm_participation(warp);
  if (!has_faulting_address(warp.classification)) try_case_analysis(warp, replayer);
  if (has_faulting_address(warp.classification)) trace_base_pointer(warp);
}

}  // namespace gpucore
