// The attribution of a fault to lanes, for the rules that have no address to classify.
#include <algorithm>

#include "analysis/rules/rules.hpp"
#include "analysis/threads/user_frame.hpp"
#include "dump/coordinates.hpp"
#include "formats/sass_notation.hpp"
#include "messages/catalog/fault.hpp"

namespace gpucore {
namespace {

/// Every flagged lane is a candidate.
FaultDiagnosis make_unattributed_diagnosis(const FaultContext& context) {
  FaultDiagnosis diagnosis{.warp = context.warp, .threads = context.threads, .cause = context.cause};
  for (const Thread& thread : context.threads) {
    const bool is_flagged = has_lane(context.site.warps.front().lanes, thread.lane.id);
    diagnosis.lanes.push_back(
        {thread.lane.id, thread.lane.thread_index, is_flagged ? Verdict::candidate : Verdict::not_involved});
  }
  return diagnosis;
}

bool may_have_executed(const sass::LaneReplay& lane) { return lane.participation != sass::Participation::no; }

std::optional<FaultDiagnosis> attribute_to_only_participant(const FaultContext& context) {
  const std::vector<sass::LaneReplay>& lanes = context.get_replay().lanes;
  const auto launched_count = std::min<std::uint64_t>(context.warp->block->grid->block_size.volume(), lanes_per_warp);
  // A lane that has exited since may have executed the instruction too.
  if (lanes.size() < launched_count || std::ranges::count_if(lanes, may_have_executed) != 1) return std::nullopt;
  return attribute_to_lanes(context, Certainty::exact, messages::only_participant(),
                            [&](std::size_t i) { return may_have_executed(lanes[i]); });
}

/// Why replay has no instruction to work from, if that is so.
std::optional<Diagnostic> explain_unknown_instruction(const FaultContext& context) {
  if (!context.warp->error_pc || context.instruction.known()) return std::nullopt;
  if (!context.code.has_code_at(*context.warp->error_pc)) return messages::code_not_dumped();
  const std::uint32_t architecture = context.warp->block->sm->device->architecture;
  const bool is_supported = std::ranges::count(sass_format::architectures, architecture) != 0;
  return is_supported ? messages::instruction_not_decoded() : messages::architecture_not_supported({architecture});
}

std::vector<Diagnostic> explain_unknown_lane(const FaultContext& context) {
  std::vector<Diagnostic> diagnostics = {
      context.site.pc ? explain_unknown_instruction(context).value_or(messages::lanes_indistinguishable())
                      : messages::no_error_pc()};
  if (!context.site.pc && !context.threads.empty()) {
    const Thread& first = context.threads.front();
    const CallStack stack = compute_stop_stack(context.code, first.lane.pc, first.return_addresses);
    diagnostics.push_back(messages::stop_location(make_user_location(symbolize_stack(context.code, stack))));
  }
  if (const std::optional<Dim3>& target = context.site.sm->target_block) {
    diagnostics.push_back(messages::target_block(*target));
  }
  const bool is_synchronisation = context.cause == Cause::illegal_instruction || context.cause == Cause::barrier_error;
  diagnostics.push_back(is_synchronisation ? messages::run_synccheck() : messages::run_memcheck());
  return diagnostics;
}

}  // namespace

std::optional<FaultDiagnosis> attribute_to_lanes(const FaultContext& context, Certainty certainty, Diagnostic evidence,
                                                 const std::function<bool(std::size_t)>& is_faulting) {
  FaultDiagnosis diagnosis = make_unattributed_diagnosis(context);
  for (std::size_t i = 0; i < diagnosis.lanes.size(); ++i) {
    Verdict& verdict = diagnosis.lanes[i].verdict;
    if (verdict == Verdict::candidate) verdict = is_faulting(i) ? Verdict::guilty : Verdict::not_involved;
    if (verdict == Verdict::guilty && !diagnosis.faulting_lane_index) diagnosis.faulting_lane_index = i;
  }
  if (!diagnosis.faulting_lane_index) return std::nullopt;
  diagnosis.certainty = certainty;
  diagnosis.diagnostics = {std::move(evidence)};
  return diagnosis;
}

FaultDiagnosis attribute_by_participation(const FaultContext& context) {
  std::optional<FaultDiagnosis> attributed = attribute_to_only_participant(context);
  FaultDiagnosis diagnosis = attributed ? std::move(*attributed) : make_unattributed_diagnosis(context);
  diagnosis.replay = context.get_replay();
  if (diagnosis.faulting_lane_index) return diagnosis;
  for (std::size_t i = 0; i < diagnosis.replay.lanes.size(); ++i) {
    if (!may_have_executed(diagnosis.replay.lanes[i])) diagnosis.lanes[i].verdict = Verdict::not_involved;
  }
  diagnosis.diagnostics = explain_unknown_lane(context);
  return diagnosis;
}

}  // namespace gpucore
