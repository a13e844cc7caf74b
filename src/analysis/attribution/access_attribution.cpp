#include "analysis/attribution/access_attribution.hpp"

#include <algorithm>

#include "analysis/attribution/basic_block.hpp"
#include "analysis/attribution/bulk_copies.hpp"
#include "analysis/attribution/refinement.hpp"
#include "messages/catalog/attribution.hpp"

namespace gpucore {
namespace {

/// A copy has several accesses, and the exception excludes some of them.
bool can_raise_error(const AccessContext& context) {
  if (context.instruction->accesses.size() == 1 || context.error_kind == AccessErrorKind::misaligned) return true;
  const bool is_shared = context.get_access().space == AddressSpace::shared;
  // The global side of an asynchronous copy raises "out of range" for an address above the address space.
  if (context.error_kind == AccessErrorKind::outside_window) return is_shared || !is_bulk_copy(*context.instruction);
  return !is_shared;
}

std::optional<std::uint64_t> find_access_size(const sass::WarpReplay& replay, const sass::MemoryAccess& access) {
  if (access.size != 0) return access.size;
  for (const sass::LaneReplay& lane : replay.lanes) {
    if (const auto size = find_bulk_size(replay.instruction, lane.registers.uniform)) return size;
  }
  return std::nullopt;
}

bool has_violation(const LaneClassification& classification) {
  return std::ranges::any_of(classification.lanes, is_violation, &LaneAccess::violation);
}

/// Replay can also recompute an overwritten address from its inputs, which a lane that took another branch has too.
bool is_address_in_registers(const AccessContext& context, const LaneAccess& lane) {
  const std::size_t number = context.get_access().base.number;
  const sass::Registers::File& replayed = lane.replay->registers.general;
  const std::vector<std::uint32_t>& dumped = lane.thread->registers;
  return number < replayed.size() && number < dumped.size() && replayed[number] == dumped[number];
}

bool is_address_block_local(const AccessContext& context) {
  const sass::MemoryAccess& access = context.get_access();
  if (!context.instruction->guard.is_true() || (access.condition && !access.condition.is_true())) return false;
  const GridCode code(context.evidence->get_code_map(), context.get_grid());
  const std::optional<sass::Instruction> definition = find_address_definition(code, context.instruction->pc, access);
  return definition && definition->guard.is_true();
}

/// A bulk copy is issued once for the warp. It belongs to the lane that supplied its address, if one did.
LaneClassification classify_bulk_copy(const AccessContext& context, std::vector<LaneAccess> lanes) {
  const auto is_issuer = [](const LaneAccess& lane) { return lane.is_candidate() && lane.replay->supplied_address; };
  if (std::ranges::any_of(lanes, is_issuer)) {
    for (LaneAccess& lane : lanes) {
      if (!is_issuer(lane)) lane.verdict = Verdict::not_involved;
    }
  }
  LaneClassification result = classify_lanes(context, std::move(lanes));
  const bool is_tensor_copy = context.instruction->operation == sass::Operation::tensor_copy;
  const bool has_one_issuer = result.count_lanes(Verdict::not_involved) + 1 == result.lanes.size();
  const auto with_address =
      std::ranges::find_if(result.lanes, [](const LaneAccess& lane) { return lane.address.is_known(); });
  // A valid address can be that of a later copy, and must not be reported as the invalid one. A tensor copy's operand
  // is only its tensor map, which is valid even if the tensor is not.
  const bool may_be_later_copy = !is_tensor_copy && with_address != result.lanes.end();
  if (has_one_issuer && (may_be_later_copy || result.certainty != Certainty::unknown)) return result;

  if (is_tensor_copy && with_address != result.lanes.end())
    result.representative_index = with_address - result.lanes.begin();
  for (LaneAccess& lane : result.lanes) {
    if (lane.verdict != Verdict::not_involved) lane.verdict = has_one_issuer ? Verdict::guilty : Verdict::candidate;
  }
  if (has_one_issuer) result.representative_index = result.find_first_lane(Verdict::guilty);
  result.certainty = has_one_issuer ? Certainty::likely : Certainty::unknown;
  result.evidence = {has_one_issuer ? messages::only_issuer() : messages::issuer_unknown()};
  return result;
}

/// Among several accesses, the first with a violation, or else the one with the most certain attribution.
std::optional<std::pair<AccessContext, LaneClassification>> select_access(AccessContext context,
                                                                          const AccessAttribution& warp) {
  std::optional<std::pair<AccessContext, LaneClassification>> best;
  for (context.access_index = 0; context.access_index < context.instruction->accesses.size(); ++context.access_index) {
    if (!can_raise_error(context)) continue;
    context.size = find_access_size(warp.replay, context.get_access());
    LaneClassification classification = classify_access(context, warp.threads, warp.replay);
    if (has_violation(classification)) return std::pair(context, std::move(classification));
    if (!best || classification.certainty < best->second.certainty) best.emplace(context, std::move(classification));
  }
  return best;
}

/// Outside a cluster, an address in another block's part of the shared window raises "illegal instruction". Returns
/// the cause if the access can explain that exception.
std::optional<Cause> reinterpret_illegal_instruction(const AccessAttribution& attribution) {
  const sass::Instruction& instruction = attribution.replay.instruction;
  const AddressSpace space = attribution.context.get_access().space;
  const bool has_other_operands =
      is_bulk_copy(instruction) || instruction.operation == sass::Operation::mbarrier_update;
  const bool may_be_shared = space == AddressSpace::shared || space == AddressSpace::generic;
  if (!has_violation(attribution.classification) && (has_other_operands || !may_be_shared)) return std::nullopt;
  return space == AddressSpace::generic ? Cause::illegal_address : Cause::out_of_range_address;
}

}  // namespace

LaneClassification classify_access(AccessContext context, std::span<const Thread> threads,
                                   const sass::WarpReplay& replay) {
  context.warp = threads.empty() ? context.warp : threads.front().warp;
  std::vector<LaneAccess> lanes;
  lanes.reserve(threads.size());
  for (std::size_t i = 0; i < threads.size(); ++i) {
    lanes.push_back(make_lane_access(context, threads[i], replay.lanes[i]));
  }
  if (is_bulk_copy(*context.instruction)) return classify_bulk_copy(context, std::move(lanes));
  context.is_address_block_local = std::ranges::none_of(lanes, &LaneAccess::has_executed) &&
                                   is_address_block_local(context) &&
                                   std::ranges::all_of(lanes, [&](const LaneAccess& lane) {
                                     return !lane.is_candidate() || is_address_in_registers(context, lane);
                                   });
  return classify_lanes(context, std::move(lanes));
}

std::optional<AccessErrorKind> find_access_error_kind(Cause cause) {
  switch (cause) {
    case Cause::illegal_address: return AccessErrorKind::unmapped;
    case Cause::misaligned_address: return AccessErrorKind::misaligned;
    case Cause::invalid_address_space: return AccessErrorKind::wrong_space;
    case Cause::illegal_instruction:
    case Cause::out_of_range_address: return AccessErrorKind::outside_window;
    default: return std::nullopt;
  }
}

std::unique_ptr<AccessAttribution> attribute_access(const Evidence& evidence, std::span<const PointerArgument> pointers,
                                                    Cause cause, std::vector<Thread> threads,
                                                    sass::Replayer& replayer) {
  const std::optional<AccessErrorKind> error_kind = find_access_error_kind(cause);
  if (!error_kind || threads.empty()) return nullptr;
  auto result = std::make_unique<AccessAttribution>();
  result->threads = std::move(threads);
  result->replay = replayer.replay_warp(result->threads);
  auto selected = select_access({.evidence = &evidence,
                                 .warp = result->threads.front().warp,
                                 .error_kind = *error_kind,
                                 .instruction = &result->replay.instruction,
                                 .pointers = pointers,
                                 .was_stalled = result->replay.was_stalled},
                                *result);
  if (!selected) return nullptr;
  result->context = selected->first;
  result->classification = std::move(selected->second);

  const std::optional<Cause> diagnosed =
      cause == Cause::illegal_instruction ? reinterpret_illegal_instruction(*result) : cause;
  if (!diagnosed) return nullptr;
  result->cause = *diagnosed;

  refine_attribution(*result, replayer);
  return result;
}

}  // namespace gpucore
