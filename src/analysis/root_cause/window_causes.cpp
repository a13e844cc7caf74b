#include "analysis/root_cause/window_causes.hpp"

#include "analysis/attribution/thresholds.hpp"
#include "analysis/root_cause/argument_offset.hpp"
#include "formats/address_spaces.hpp"
#include "messages/catalog/root_cause.hpp"

namespace gpucore {
namespace {

using namespace address_format;
using enum RootCause;

/// "The address is `location`", followed by `causes`.
Explanation explain_location(const Diagnostic& location, std::vector<RootCause> causes) {
  Explanation explanation = make_explanation(
      messages::address_is(make_phrase(messages::the_address()), make_phrase(location)), std::move(causes));
  explanation.diagnostics.push_back(location);
  return explanation;
}

std::uint64_t get_rank_count(const AccessContext& context) {
  return context.warp->block->cluster_size.value_or(Dim3{1, 1, 1}).volume();
}

Explanation explain_misalignment(const AccessContext& context, const LaneAccess& lane) {
  const std::uint64_t alignment = get_required_alignment(context);
  const DataSize excess{lane.address.ones % alignment};
  const PointerArgument* argument = find_argument(context, lane);
  Explanation explanation{{misaligned}};
  if (lane.space != AddressSpace::global) {
    explanation.diagnostics.push_back(messages::in_space(make_phrase(describe_space(lane.space))));
  } else if (argument != nullptr) {
    explanation.diagnostics.push_back(describe_offset(*argument, lane.address.ones));
  }
  explanation.diagnostics.push_back(messages::misaligned_by(excess));
  const bool is_untraced =
      lane.space == AddressSpace::global && !lane.base && find_argument_below(context, lane.address.ones) == nullptr;
  if (is_untraced) {
    explanation.root_causes.push_back(invalid_pointer);
    explanation.diagnostics.push_back(messages::misaligned_pointer({alignment}, excess));
    return explanation;
  }
  const bool is_base_misaligned = lane.base && *lane.base % alignment != 0;
  explanation.diagnostics.push_back(is_base_misaligned ? messages::misaligned_argument({alignment}, excess)
                                                       : messages::misaligned_offset({alignment}, excess));
  return explanation;
}

Explanation explain_outside_shared(const AccessContext& context, const LaneAccess& lane) {
  const Address address = lane.resolved_address.ones;
  const std::uint64_t own_start = rank_in_cluster(*context.warp->block) << window_bits;
  const std::int64_t signed_offset = address >> window_bits < get_rank_count(context)
                                         ? static_cast<std::int64_t>(address % window_size)
                                         : static_cast<std::int32_t>(address - own_start);
  if (signed_offset < 0) {
    return explain_location(messages::before_shared({static_cast<std::uint64_t>(-signed_offset)}),
                            {invalid_index, buffer_overrun});
  }
  const auto offset = static_cast<std::uint64_t>(signed_offset);
  const std::optional<std::uint64_t> size = find_shared_size(*context.warp);
  Diagnostic location = messages::at_shared_offset({signed_offset});
  if (size) {
    const bool has_reserve = lane.thread->device().architecture >= first_architecture_with_reserve;
    const Phrase memory = make_phrase(has_reserve ? messages::shared_size_with_reserve({*size}, {reserved_shared_size})
                                                  : messages::shared_size({*size}));
    location = offset < *size ? messages::across_shared_end(memory)
                              : (offset == *size ? messages::at_shared_end(memory)
                                                 : messages::past_shared({offset - *size}, memory));
  }
  if (offset >= max_shared_size) return explain_location(location, {invalid_index, buffer_overrun});
  const bool is_near_end = size && offset < *size + thresholds::max_overrun_distance;
  Explanation explanation = explain_location(
      location, is_near_end ? std::vector{buffer_overrun, invalid_index} : std::vector{invalid_index, buffer_overrun});
  explanation.diagnostics.push_back(messages::check_dynamic_shared_size());
  return explanation;
}

/// An address inside the memory that the thread really has was converted from that space. Any other address is in
/// the window by chance.
Explanation explain_wrong_window(const AccessContext& context, const LaneAccess& lane) {
  const SpaceAddress resolved = lane.thread->resolve_generic(lane.address.ones);
  const Phrase space = make_phrase(describe_space(resolved.space));
  const bool is_allocated =
      resolved.space == AddressSpace::shared
          ? resolved.address >> window_bits < get_rank_count(context) &&
                resolved.address % window_size < find_shared_size(*context.warp).value_or(max_shared_size)
          : resolved.address < window_size && resolved.address >= window_size - max_local_size;
  if (is_allocated && lane.violation == AddressViolation::wrong_space) {
    return {{wrong_address_space}, {messages::in_space(space), messages::unsupported_space(space)}};
  }
  const PointerArgument* argument = find_argument(context, lane);
  if (argument == nullptr) return explain_location(messages::in_window(space), {invalid_index, invalid_pointer});
  const Diagnostic offset = describe_offset(*argument, lane.address.ones);
  Explanation explanation = make_explanation(messages::falls_in_window(make_phrase(offset), space), {invalid_index});
  explanation.diagnostics.insert(explanation.diagnostics.end(), {offset, messages::in_window(space)});
  return explanation;
}

Explanation explain_outside_local(const LaneAccess& lane) {
  const std::int64_t offset =
      static_cast<std::int32_t>(lane.resolved_address.ones - find_stack_pointer(lane).value_or(window_size));
  const DataSize distance{static_cast<std::uint64_t>(offset < 0 ? -offset : offset)};
  return explain_location(
      offset < 0 ? messages::below_stack_pointer(distance) : messages::above_stack_pointer(distance),
      {invalid_index, buffer_overrun});
}

Explanation explain_outside_constant(const AccessContext& context, Address offset) {
  const std::uint8_t bank = context.get_access().bank;
  const DataValue value{static_cast<std::int64_t>(offset)};
  return explain_location(
      bank == 0 ? messages::past_parameter_bank(value) : messages::past_constant_bank(value, {bank}),
      {invalid_index, buffer_overrun});
}

}  // namespace

std::optional<Explanation> explain_window_access(const AccessContext& context, const LaneAccess& lane) {
  if (context.error_kind == AccessErrorKind::misaligned) return explain_misalignment(context, lane);
  const bool has_left_global = lane.space != AddressSpace::global &&
                               context.get_access().space == AddressSpace::generic && lane.base &&
                               lane.thread->resolve_generic(*lane.base).space == AddressSpace::global;
  if (lane.violation == AddressViolation::missing_rank) {
    const Diagnostic location =
        messages::in_missing_rank({lane.resolved_address.ones >> window_bits}, {get_rank_count(context)});
    return explain_location(location, {invalid_index});
  }
  if (lane.violation == AddressViolation::wrong_space || has_left_global) return explain_wrong_window(context, lane);
  switch (lane.space) {
    case AddressSpace::shared: return explain_outside_shared(context, lane);
    case AddressSpace::local: return explain_outside_local(lane);
    case AddressSpace::constant:
    case AddressSpace::parameter: return explain_outside_constant(context, lane.resolved_address.ones);
    default: return std::nullopt;
  }
}

Diagnostic describe_space(AddressSpace space) {
  switch (space) {
    case AddressSpace::global: return messages::space_global();
    case AddressSpace::shared: return messages::space_shared();
    case AddressSpace::local: return messages::space_local();
    case AddressSpace::constant:
    case AddressSpace::parameter: return messages::space_constant();
    case AddressSpace::generic: break;
  }
  return messages::space_generic();
}

}  // namespace gpucore
