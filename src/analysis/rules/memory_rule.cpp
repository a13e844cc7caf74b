// The rule for an invalid memory access.
#include <algorithm>

#include "analysis/attribution/access_attribution.hpp"
#include "analysis/attribution/basic_block.hpp"
#include "analysis/attribution/thresholds.hpp"
#include "analysis/root_cause/argument_offset.hpp"
#include "analysis/root_cause/global_causes.hpp"
#include "analysis/root_cause/other_warps.hpp"
#include "analysis/root_cause/tensor_causes.hpp"
#include "analysis/root_cause/window_causes.hpp"
#include "analysis/rules/rules.hpp"
#include "formats/exception_codes.hpp"
#include "messages/catalog/attribution.hpp"
#include "messages/catalog/fault.hpp"
#include "messages/catalog/root_cause.hpp"

namespace gpucore {
namespace {

/// The first of the site's warps that has a faulting lane, or else the first that has a representative lane, or else
/// the first.
std::unique_ptr<AccessAttribution> attribute_site(const FaultContext& context,
                                                  std::span<const PointerArgument> pointers) {
  std::unique_ptr<AccessAttribution> best;
  std::size_t warp_count = 0;
  sass::Replayer replayer(context.code.get_code_map(), *context.warp, *context.site.pc);
  for (const auto& [warp, lanes] : context.site.warps) {
    if (warp->block->grid != context.site.grid || warp->error_pc != context.site.pc) continue;
    std::vector<Thread> threads = context.evidence.get_dump().threads(*warp);
    auto attribution = attribute_access(context.evidence, pointers, context.cause, std::move(threads), replayer);
    if (!attribution) break;
    const LaneClassification& classification = attribution->classification;
    if (classification.certainty != Certainty::unknown) return attribution;
    if (!best || (classification.representative_index && !best->classification.representative_index))
      best = std::move(attribution);
    if (++warp_count == thresholds::max_classified_warps) break;
  }
  return best;
}

/// Without an address.
Access describe_access_type(const AccessContext& context) {
  if (!is_tensor_access(context)) return {context.get_access().type, context.size, context.get_access().space};
  const bool writes_shared = std::ranges::any_of(
      context.instruction->accesses, [](const sass::MemoryAccess& access) { return access.type == AccessType::write; });
  return {writes_shared ? AccessType::read : AccessType::write, std::nullopt, AddressSpace::global};
}

/// A dump's memory sections name no device, so the memory of a peer GPU looks mapped.
bool may_access_peer_memory(const AccessContext& context, std::span<const LaneAccess> lanes) {
  return context.get_dump().devices().size() > 1 && !is_tensor_access(context) &&
         std::ranges::all_of(lanes, [](const LaneAccess& lane) {
           return lane.verdict == Verdict::not_involved ||
                  (lane.violation == AddressViolation::none && !lane.replay->may_have_repeated);
         });
}

/// Whether the instruction names global memory, or a faulting lane's generic address is in no window.
bool is_global_access(const AccessContext& context, std::span<const LaneAccess> lanes) {
  const auto is_global_fault = [](const LaneAccess& lane) {
    return lane.verdict == Verdict::guilty && lane.violation == AddressViolation::unmappable;
  };
  return (context.get_access().space == AddressSpace::global && !is_bulk_copy(*context.instruction)) ||
         std::ranges::any_of(lanes, is_global_fault);
}

/// The cause that holds whatever the address is.
Explanation explain_by_error_kind(const AccessContext& context, std::span<const LaneAccess> lanes) {
  switch (context.error_kind) {
    case AccessErrorKind::unmapped:
      if (may_access_peer_memory(context, lanes))
        return {{RootCause::invalid_pointer}, {messages::mapped_on_some_device()}};
      return {{}, {messages::access_unmapped()}};
    case AccessErrorKind::misaligned: return {{RootCause::misaligned}, {messages::access_misaligned()}};
    case AccessErrorKind::outside_window:
      if (is_global_access(context, lanes))
        return make_explanation(messages::outside_address_space(),
                                {RootCause::invalid_index, RootCause::invalid_pointer});
      return {{RootCause::invalid_index, RootCause::buffer_overrun}, {messages::access_outside_window()}};
    case AccessErrorKind::wrong_space: break;
  }
  return {{}, {messages::access_wrong_space()}};
}

/// "0x7ff1????????"
std::string format_partial_address(sass::KnownBits address) {
  constexpr unsigned digit_bits = 4;
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text;
  for (unsigned bit_index = sass::value_bits; bit_index != 0; bit_index -= digit_bits) {
    const auto digit =
        ((address >> (bit_index - digit_bits)) & sass::KnownBits::make_constant(digits.size() - 1)).get_constant();
    if (digit != 0 || !text.empty()) text += digit ? digits[*digit] : '?';
  }
  return "0x" + text;
}

Explanation explain_unknown_address(const AccessContext& context, std::span<const LaneAccess> lanes,
                                    const LaneAccess& lane) {
  const bool is_64_bit = lane.space == AddressSpace::global || lane.space == AddressSpace::generic;
  Explanation explanation;
  if (is_64_bit && context.error_kind == AccessErrorKind::unmapped && !is_tensor_access(context)) {
    explanation = explain_global_access(context, make_global_access(context, lanes, lane));
  }
  if (lane.replay->unavailable_reason) explanation.diagnostics.push_back(*lane.replay->unavailable_reason);
  const std::uint64_t unknown_bits = ~lane.address.mask;
  if (is_64_bit && !is_tensor_access(context) &&
      (static_cast<std::uint32_t>(unknown_bits) == 0 || unknown_bits <= sass::make_low_mask(sass::word_bits))) {
    explanation.diagnostics.push_back(messages::partial_address({format_partial_address(lane.address)}));
  }
  return explanation;
}

struct AccessFinding {
  Access access;
  Explanation explanation;
};

/// Replays other warps only if the faulting one leaves both an overrun and a freed buffer possible.
Explanation explain_unmapped_address(const AccessContext& context, const FaultSite& site, GlobalAccess access) {
  Explanation explanation = explain_global_access(context, access);
  const auto is_possible = [&](RootCause cause) { return std::ranges::count(explanation.root_causes, cause) != 0; };
  if (!access.base || context.has_complete_map() || !is_possible(RootCause::buffer_overrun) ||
      !is_possible(RootCause::use_after_free)) {
    return explanation;
  }
  access.other_warps = replay_other_warps(context, site, access);
  return explain_global_access(context, access);
}

AccessFinding explain_lane(const AccessContext& context, const FaultSite& site, std::span<const LaneAccess> lanes,
                           const LaneAccess& lane) {
  Access access = describe_access_type(context);
  if (access.space == AddressSpace::generic) access.space = lane.space;
  if (!is_tensor_access(context)) access.base = lane.base;
  if (!lane.address.is_known()) return {access, explain_unknown_address(context, lanes, lane)};
  if (is_tensor_access(context) && context.error_kind == AccessErrorKind::unmapped && !is_violation(lane.violation) &&
      !context.is_in(lane.address.ones, MemoryKind::host)) {
    TensorFault fault = explain_tensor_copy(context, lane);
    access.address = fault.address;
    access.base = fault.tensor_address;
    access.size = fault.box_size;
    return {access, std::move(fault.explanation)};
  }
  if (lane.violation == AddressViolation::none) return {access, {{}, {messages::no_invalid_operand()}}};
  access.address = lane.address.ones;
  if (std::optional<Explanation> explanation = explain_window_access(context, lane))
    return {access, std::move(*explanation)};
  return {access, explain_unmapped_address(context, site, make_global_access(context, lanes, lane))};
}

/// The fault is in reading a vtable, so the invalid pointer is the one inside the object.
Explanation explain_virtual_call(Explanation explanation, bool has_address) {
  const bool is_host_pointer =
      !explanation.root_causes.empty() && explanation.root_causes.front() == RootCause::host_pointer;
  if (has_address && !is_host_pointer) {
    explanation.diagnostics.push_back(messages::reads_vtable());
    return explanation;
  }
  std::erase_if(explanation.diagnostics,
                [](const Diagnostic& each) { return each.id.kind != DiagnosticKind::location; });
  explanation.root_causes = {RootCause::host_pointer};
  if (!has_address) explanation.root_causes.push_back(RootCause::invalid_pointer);
  explanation.diagnostics.push_back(has_address ? messages::host_vtable() : messages::invalid_vtable());
  explanation.diagnostics.push_back(messages::construct_on_device());
  return explanation;
}

AccessFinding explain_access(const FaultContext& fault_context, const AccessAttribution& attribution) {
  const AccessContext& context = attribution.context;
  const std::vector<LaneAccess>& lanes = attribution.classification.lanes;
  const std::optional<std::size_t> index = attribution.classification.representative_index;
  AccessFinding finding =
      index ? explain_lane(context, fault_context.site, lanes, lanes[*index])
            : AccessFinding{describe_access_type(context), {{}, {messages::invalid_access_unknown()}}};
  if (context.error_kind == AccessErrorKind::unmapped && !finding.access.base &&
      is_vtable_load(fault_context.code, *context.instruction)) {
    finding.explanation = explain_virtual_call(std::move(finding.explanation), finding.access.address.has_value());
  }
  if (!has_cause(finding.explanation)) {
    Explanation fallback = explain_by_error_kind(context, lanes);
    finding.explanation.root_causes = std::move(fallback.root_causes);
    finding.explanation.diagnostics.push_back(std::move(fallback.diagnostics.front()));
  }
  // Without a faulting lane, a candidate's address stands for the fault only if the warp shows no divergence.
  const auto has_other_address = [&](const LaneAccess& lane) {
    return lane.is_candidate() && lane.address != lanes[*index].address;
  };
  if (finding.access.address && attribution.classification.certainty == Certainty::unknown &&
      std::ranges::any_of(lanes, has_other_address)) {
    const bool is_uniform = attribution.classification.count_lanes(Verdict::candidate) == lanes_per_warp;
    finding.explanation.diagnostics.push_back(is_uniform ? messages::first_candidate_shown()
                                                         : messages::candidate_address({*finding.access.address}));
    if (!is_uniform) finding.access.address.reset();
  }
  return finding;
}

/// What `lane` accessed at the fault. In a loop, the replayed address can be that of a later iteration.
std::optional<Address> find_accessed_address(const AccessAttribution& attribution, const LaneAccess& lane,
                                             const Access& access) {
  if (lane.verdict == Verdict::not_involved) return std::nullopt;
  if (is_tensor_access(attribution.context)) return lane.verdict == Verdict::guilty ? access.address : std::nullopt;
  const std::optional<std::size_t> faulting = attribution.classification.find_first_lane(Verdict::guilty);
  const bool is_same_iteration =
      faulting && attribution.replay.lanes[*faulting].is_earlier_iteration == lane.replay->is_earlier_iteration;
  const bool is_at_fault =
      lane.verdict == Verdict::guilty || is_same_iteration || (!faulting && !lane.replay->may_have_repeated);
  return is_at_fault ? lane.address.get_constant() : std::nullopt;
}

/// Adds the loads from global memory that went into the address of `lane`.
void add_sources(const AccessContext& context, const LaneAccess& lane, FaultDiagnosis& diagnosis) {
  diagnosis.depends_on_load = depends_on_load(context, lane);
  Phrase locations;
  for (const sass::DataSource& source : lane.replay->accesses[context.access_index].sources) {
    if (lane.thread->resolve_generic(source.address).space != AddressSpace::global) continue;
    diagnosis.data_sources.push_back(source);
    const PointerArgument* argument =
        find_argument(context, read_parameter(*lane.thread, source.base_parameter), source.base_parameter);
    locations.items.push_back(argument != nullptr ? describe_offset(*argument, source.address)
                                                  : messages::plain_address({source.address}));
  }
  if (!locations.items.empty()) diagnosis.diagnostics.push_back(messages::computed_from(std::move(locations)));
}

/// Whether the access at `access_index` is proved valid in every lane that can have made it, in every execution.
bool is_access_valid(const AccessAttribution& attribution, std::size_t access_index) {
  AccessContext context = attribution.context;
  context.access_index = access_index;
  return std::ranges::all_of(attribution.classification.lanes, [&](const LaneAccess& classified) {
    const LaneAccess lane = make_lane_access(context, *classified.thread, *classified.replay);
    return !lane.replay->may_have_repeated && (!lane.is_candidate() || lane.violation == AddressViolation::none);
  });
}

/// Either side of an asynchronous copy can raise "out of range": the global side does for an unmappable address. They
/// are told apart by an invalid address on one side, or by valid ones on the other.
bool is_access_ambiguous(const AccessAttribution& attribution) {
  const AccessContext& context = attribution.context;
  if (context.error_kind != AccessErrorKind::outside_window || is_bulk_copy(*context.instruction) ||
      std::ranges::any_of(attribution.classification.lanes, is_violation, &LaneAccess::violation)) {
    return false;
  }
  for (std::size_t i = 0; i < context.instruction->accesses.size(); ++i) {
    if (i != context.access_index && !is_access_valid(attribution, i)) return true;
  }
  return false;
}

/// For a diagnosis that lacks its thread or its address.
Diagnostic select_next_step(const AccessAttribution& attribution) {
  const Dump& dump = attribution.context.get_dump();
  const bool skipped_memory =
      !dump.contents().global_memory && !(dump.truncation() && dump.truncation()->lost_global_memory);
  return skipped_memory && attribution.context.error_kind == AccessErrorKind::unmapped ? messages::dump_global_memory()
                                                                                       : messages::run_memcheck();
}

}  // namespace

std::optional<FaultDiagnosis> diagnose_memory_access(const FaultContext& context) {
  if (!context.site.pc || !find_access_error_kind(context.cause) ||
      context.site.code == exceptions::nonmigratable_atomic)
    return std::nullopt;
  const std::vector<PointerArgument> pointers =
      pointer_arguments(context.evidence.get_debug_index(), *context.site.grid);
  const std::unique_ptr<AccessAttribution> attribution = attribute_site(context, pointers);
  if (!attribution || is_access_ambiguous(*attribution)) return std::nullopt;

  const LaneClassification& classification = attribution->classification;
  AccessFinding finding = explain_access(context, *attribution);
  FaultDiagnosis diagnosis{.warp = attribution->context.warp,
                           .faulting_lane_index = classification.find_first_lane(Verdict::guilty),
                           .certainty = classification.certainty,
                           .diagnostics = classification.evidence,
                           .cause = attribution->cause,
                           .access = finding.access,
                           .access_index = attribution->context.access_index,
                           .explanation = std::move(finding.explanation)};
  for (const LaneAccess& lane : classification.lanes) {
    diagnosis.lanes.push_back({lane.thread->lane.id, lane.thread->lane.thread_index, lane.verdict,
                               find_accessed_address(*attribution, lane, finding.access)});
  }
  if (const auto index = classification.representative_index)
    add_sources(attribution->context, classification.lanes[*index], diagnosis);
  if (!diagnosis.faulting_lane_index || !finding.access.address)
    diagnosis.diagnostics.push_back(select_next_step(*attribution));
  diagnosis.threads = std::move(attribution->threads);
  diagnosis.replay = std::move(attribution->replay);
  return diagnosis;
}

}  // namespace gpucore
