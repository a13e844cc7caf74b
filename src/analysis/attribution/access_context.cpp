#include "analysis/attribution/access_context.hpp"

#include <algorithm>

#include "formats/address_spaces.hpp"
#include "formats/launch_constants.hpp"
#include "io/byte_reader.hpp"

namespace gpucore {
namespace {

using namespace address_format;
using sass::KnownBits;

/// The end of an access that begins at `start`. Saturates.
Address compute_access_end(const AccessContext& context, Address start) {
  return start + std::min(context.size.value_or(1), ~Address{0} - start);
}

/// `violation` if the access must end past `limit`, and `none` if it cannot.
AddressViolation check_limit(const AccessContext& context, KnownBits offset, std::uint64_t limit,
                             AddressViolation violation) {
  if (compute_access_end(context, offset.get_min_value()) > limit) return violation;
  return compute_access_end(context, offset.get_max_value()) <= limit ? AddressViolation::none
                                                                      : AddressViolation::undecided;
}

AddressViolation check_alignment(const AccessContext& context, KnownBits address) {
  const std::uint64_t low_mask = get_required_alignment(context) - 1;
  if ((address.ones & low_mask) != 0) return AddressViolation::misaligned;
  return (address.mask & low_mask) == low_mask ? AddressViolation::none : AddressViolation::undecided;
}

AddressViolation check_shared(const AccessContext& context, KnownBits address) {
  const Block& block = *context.warp->block;
  const KnownBits rank = address >> window_bits;
  const std::uint64_t rank_count = block.cluster_size ? block.cluster_size->volume() : 1;
  if (rank.get_min_value() >= rank_count) {
    const bool is_plausible_rank = rank_count > 1 && rank.get_min_value() < lanes_per_warp;
    return is_plausible_rank ? AddressViolation::missing_rank : AddressViolation::outside_shared;
  }
  const auto size = find_shared_size(*context.warp);
  const KnownBits offset = address & KnownBits::make_constant(window_size - 1);
  const AddressViolation violation =
      check_limit(context, offset, size.value_or(max_shared_size), AddressViolation::outside_shared);
  if (violation != AddressViolation::none) return violation;
  return size && rank.get_max_value() < rank_count ? AddressViolation::none : AddressViolation::undecided;
}

/// The stack grows down from the top of the window, and the dump does not record its limit.
AddressViolation check_local(const AccessContext& context, const LaneAccess& lane) {
  const KnownBits offset = lane.resolved_address;
  if (offset.get_max_value() < window_size - max_local_size) return AddressViolation::outside_local;
  const AddressViolation violation = check_limit(context, offset, window_size, AddressViolation::outside_local);
  if (violation != AddressViolation::none) return violation;
  const auto stack_pointer = find_stack_pointer(lane);
  return stack_pointer && offset.get_min_value() >= *stack_pointer ? AddressViolation::none
                                                                   : AddressViolation::undecided;
}

AddressViolation check_constant(const AccessContext& context, KnownBits offset) {
  const AddressViolation violation =
      check_limit(context, offset, max_constant_bank_size, AddressViolation::outside_constant);
  if (violation != AddressViolation::none) return violation;
  const auto& banks = context.get_grid().constant_banks;
  const auto bank = std::ranges::find(banks, context.get_access().bank, &ConstantBank::number);
  const bool is_inside = bank != banks.end() && compute_access_end(context, offset.get_max_value()) <= bank->size;
  return is_inside ? AddressViolation::none : AddressViolation::undecided;
}

/// Regions can be adjacent, and an access can span them.
bool is_range_dumped(const Dump& dump, Address start, Address end) {
  while (const MemoryRegion* region = dump.region_at(start)) {
    if (region->end() >= end) return true;
    start = region->end();
  }
  return false;
}

AddressViolation check_mapping(const AccessContext& context, KnownBits address) {
  const Address lowest = address.get_min_value();
  const Address highest = address.get_max_value();
  if (highest < null_region_size || lowest >= address_limit) return AddressViolation::unmappable;
  const Address end = compute_access_end(context, highest);
  if (is_range_dumped(context.get_dump(), lowest, end)) return AddressViolation::none;
  if (context.has_complete_map()) {
    const auto& regions = context.get_dump().memory_map();
    const auto next = std::ranges::upper_bound(regions, lowest, {}, &MemoryRegion::end);
    const bool is_outside = address.is_known() || next == regions.end() || next->address > highest;
    return is_outside ? AddressViolation::unmapped : AddressViolation::undecided;
  }
  if (!address.is_known()) return AddressViolation::undecided;
  if (context.is_in(end - 1, MemoryKind::unmapped)) return AddressViolation::unmapped;
  const bool is_mapped = context.is_in(lowest, MemoryKind::device) && context.is_in(end - 1, MemoryKind::device);
  return is_mapped ? AddressViolation::none : AddressViolation::undecided;
}

AddressViolation check_window(const AccessContext& context, const LaneAccess& lane) {
  switch (lane.space) {
    case AddressSpace::shared: return check_shared(context, lane.resolved_address);
    case AddressSpace::local: return check_local(context, lane);
    case AddressSpace::constant:
    case AddressSpace::parameter: return check_constant(context, lane.resolved_address);
    case AddressSpace::global:
      if (lane.resolved_address.get_min_value() >= address_limit) return AddressViolation::unmappable;
      return lane.resolved_address.get_max_value() < address_limit ? AddressViolation::none
                                                                   : AddressViolation::undecided;
    case AddressSpace::generic: break;
  }
  return AddressViolation::undecided;
}

/// The lowest possible value of `lane.address`, resolved, if all possible values are in one window.
std::optional<SpaceAddress> resolve_window(const LaneAccess& lane) {
  if (~lane.address.mask > sass::make_low_mask(sass::word_bits)) return std::nullopt;
  const SpaceAddress lowest = lane.thread->resolve_generic(lane.address.get_min_value());
  if (lowest.space != lane.thread->resolve_generic(lane.address.get_max_value()).space) return std::nullopt;
  return lowest;
}

AddressViolation check_space(const AccessContext& context, const LaneAccess& lane) {
  if (lane.resolved_address.get_min_value() >= address_limit) return AddressViolation::unmappable;
  const auto window = resolve_window(lane);
  if (!window) return AddressViolation::undecided;
  const sass::MemoryAccess& access = context.get_access();
  const bool is_wrong = access.space == AddressSpace::global
                            ? window->space != AddressSpace::global
                            : access.type == AccessType::atomic && lane.space == AddressSpace::local;
  return is_wrong ? AddressViolation::wrong_space : AddressViolation::undecided;
}

/// Under HMM or ATS a host pointer is valid, so the base decides only where the address is unknown.
bool has_invalid_base(const AccessContext& context, const LaneAccess& lane) {
  return lane.base && !lane.address.is_known() && (*lane.base == 0 || context.is_in(*lane.base, MemoryKind::host));
}

AddressViolation find_violation(const AccessContext& context, const LaneAccess& lane) {
  switch (context.error_kind) {
    case AccessErrorKind::misaligned: return check_alignment(context, lane.address);
    case AccessErrorKind::outside_window: return check_window(context, lane);
    case AccessErrorKind::wrong_space: return check_space(context, lane);
    case AccessErrorKind::unmapped: break;
  }
  if (has_invalid_base(context, lane)) return AddressViolation::invalid_base;
  if (lane.space == AddressSpace::global) return check_mapping(context, lane.resolved_address);
  return check_window(context, lane) == AddressViolation::none ? AddressViolation::none : AddressViolation::undecided;
}

bool may_make_access(const AccessContext& context, const Thread& thread, const sass::LaneReplay& replay) {
  const sass::Instruction& instruction = *context.instruction;
  if (replay.participation == sass::Participation::no || replay.accesses[context.access_index].is_skipped) return false;
  const auto supplies_row = [&](const auto& matrices) {
    return matrices.empty() || thread.lane.id < matrices[0].words * lanes_per_matrix;
  };
  if (instruction.operation == sass::Operation::load_matrix) return supplies_row(instruction.results);
  return instruction.operation != sass::Operation::store_matrix || supplies_row(instruction.sources);
}

}  // namespace

bool LaneAccess::has_loaded_data() const {
  return std::ranges::any_of(replay->results, [](KnownBits word) { return word.ones != 0; });
}

LaneAccess make_lane_access(const AccessContext& context, const Thread& thread, const sass::LaneReplay& replay) {
  if (!may_make_access(context, thread, replay))
    return {.thread = &thread, .replay = &replay, .verdict = Verdict::not_involved};
  return check_address(context, replay.accesses[context.access_index], {&thread, &replay});
}

LaneAccess check_address(const AccessContext& context, const sass::ReplayedAccess& access, LaneAccess lane) {
  lane.range = select_narrower_range(access.range, sass::ValueRange::from_bits(access.address));
  const KnownBits bounded = lane.range.get_common_bits().keep_bits(~access.address.mask);
  lane.address = lane.resolved_address = {access.address.mask | bounded.mask, access.address.ones | bounded.ones};
  lane.space = context.get_access().space;
  if (const auto window = lane.space == AddressSpace::generic ? resolve_window(lane) : std::nullopt) {
    lane.space = window->space;
    lane.resolved_address = lane.address - KnownBits::make_constant(lane.address.get_min_value() - window->address);
  }
  lane.base = read_parameter(*lane.thread, access.base_parameter);
  // A null pointer cannot be told from a small offset, unless the kernel declares it.
  const auto is_base = [&](const PointerArgument& pointer) { return pointer.address == lane.base; };
  if (lane.base < null_region_size && std::ranges::none_of(context.pointers, is_base)) lane.base.reset();
  lane.violation = find_violation(context, lane);
  return lane;
}

bool depends_on_load(const AccessContext& context, const LaneAccess& lane) {
  const sass::ReplayedAccess& access = lane.replay->accesses[context.access_index];
  return access.depends_on_load || !access.sources.empty() || lane.replay->missing_data.has_value();
}

bool is_bulk_copy(const sass::Instruction& instruction) {
  return instruction.operation == sass::Operation::bulk_copy || instruction.operation == sass::Operation::tensor_copy;
}

bool is_tensor_access(const AccessContext& context) {
  return context.instruction->operation == sass::Operation::tensor_copy &&
         context.get_access().space != AddressSpace::shared;
}

std::optional<Address> read_parameter(const Thread& thread, std::optional<std::uint64_t> offset) {
  Address value = 0;
  const bool is_read = offset && thread.read_constant(0, *offset, bytes_of(value)) == MemoryStatus::ok;
  return is_read ? std::optional(value) : std::nullopt;
}

std::uint64_t get_required_alignment(const AccessContext& context) {
  const sass::MemoryAccess& access = context.get_access();
  if (is_tensor_access(context)) return tensor_map_alignment;
  return access.size == 0 ? bulk_unit : access.size;
}

std::optional<std::uint64_t> find_shared_size(const Warp& warp) {
  if (warp.shared_size) return *warp.shared_size;
  return warp.block->shared_memory.empty() ? std::nullopt : std::optional(warp.block->shared_memory.size);
}

std::optional<Address> find_stack_pointer(const LaneAccess& lane) {
  constexpr std::size_t number = launch_format::stack_pointer;
  const sass::Registers::File& replayed = lane.replay->registers.general;
  if (replayed.size() > number && replayed[number]) return replayed[number];
  return lane.thread->registers.size() > number ? std::optional(lane.thread->registers[number]) : std::nullopt;
}

}  // namespace gpucore
