#include "analysis/root_cause/pointer_causes.hpp"

#include <algorithm>

#include "analysis/attribution/address_distances.hpp"
#include "analysis/attribution/thresholds.hpp"
#include "analysis/root_cause/argument_offset.hpp"
#include "formats/address_spaces.hpp"
#include "formats/process_layout.hpp"
#include "io/numeric.hpp"
#include "messages/catalog/root_cause.hpp"

namespace gpucore {
namespace {

using namespace address_format;
using enum RootCause;

bool may_be_host_memory(const AccessContext& context, Address pointer) {
  const std::optional<AddressInfo> info = context.evidence->get_address_map().find_info(pointer);
  return !info || info->kind != MemoryKind::reserved;
}

bool has_host_allocator_alignment(Address pointer) {
  const std::uint64_t page_offset = pointer % small_page_size;
  return page_offset == process_layout::malloc_header_size || page_offset == process_layout::cpu_tensor_alignment;
}

/// The causes of a pointer that is itself unmapped, in the range where both the driver and malloc map memory.
std::vector<RootCause> rank_unmapped_pointer_causes(const AccessContext& context, Address pointer) {
  using namespace process_layout;
  const std::uint64_t page_offset = pointer % small_page_size;
  std::vector<RootCause> causes = {use_after_free};
  const bool may_be_host = may_be_host_memory(context, pointer);
  if (may_be_host && has_host_allocator_alignment(pointer)) {
    causes.insert(causes.begin(), host_pointer);
  } else if (page_offset != 0 && pointer % device_allocation_alignment == 0 &&
             pointer % large_page_size < thresholds::max_overrun_distance) {
    causes.push_back(buffer_overrun);  // a pointer to a part of a workspace that is too small
  } else if (may_be_host) {
    causes.push_back(host_pointer);
  }
  if (context.get_dump().devices().size() > 1) causes.push_back(invalid_pointer);
  return causes;
}

/// Whether all but the two low bytes, which an offset can have changed, are one value other than a negative number's.
bool is_fill_pattern(Address address) {
  const Address byte = address >> 56U;
  return byte != 0xff && address >> 16U == byte * 0x0101'0101'0101;
}

}  // namespace

std::optional<Explanation> explain_null_pointer(const AccessContext& /*context*/, const GlobalAccess& access) {
  const bool is_near_null = access.address && std::min(*access.address, 0 - *access.address) < null_region_size;
  if (access.base ? access.base != 0 : !is_near_null) return std::nullopt;
  Explanation explanation{{null_pointer}};
  if (access.base || access.address == 0) {
    explanation.diagnostics = {messages::argument_is_null(describe_pointer(access.argument))};
  } else {
    explanation.diagnostics = {messages::address_near_null({static_cast<std::int64_t>(*access.address)})};
  }
  if (!access.address) return explanation;
  return add_diagnostic(explanation, describe_offset({.name = "null"}, *access.address));
}

/// Only a non-PIE program maps anything below the device's addresses. Otherwise such an address is an element of a
/// large null array, or an integer that was used as a pointer.
std::optional<Explanation> explain_low_address(const AccessContext& context, const GlobalAccess& access) {
  if (access.base || !access.address || *access.address >= process_layout::low_device_area_start ||
      find_origin(context, access)) {
    return std::nullopt;
  }
  const std::optional<AddressInfo> info =
      context.evidence->get_address_map().find_info(*access.address, MemoryKind::host);
  if (!info) return make_explanation(messages::low_address(), {null_pointer, invalid_pointer});
  const Context* cuda_context = context.get_grid().context;  // its id is an address in the heap
  const bool is_nearer_to_heap =
      cuda_context != nullptr && compute_absolute_difference(*access.address, cuda_context->id) < *access.address;
  if (info->certainty == Certainty::exact || is_nearer_to_heap) return std::nullopt;
  return make_explanation(messages::low_address(), {null_pointer, host_pointer});
}

std::optional<Explanation> explain_host_pointer(const AccessContext& context, const GlobalAccess& access) {
  // An invalid index can take a device pointer anywhere, so it is the base that must be a host address.
  const std::optional<Address> pointer = access.base ? access.base : access.address;
  if (!pointer || (access.base && access.valid_address) || access.has_valid_neighbor) return std::nullopt;
  const std::optional<AddressInfo> info = context.evidence->get_address_map().find_info(*pointer, MemoryKind::host);
  if (!info) return std::nullopt;

  std::vector<RootCause> causes = {host_pointer};
  const bool is_past_first_page =
      access.base && access.address && *access.address / small_page_size != *access.base / small_page_size;
  if (is_past_first_page && access.spread.is_localized()) {
    causes.push_back(buffer_overrun);  // of registered memory
  } else if (info->certainty != Certainty::exact && *pointer < process_layout::low_device_area_start) {
    causes.push_back(invalid_pointer);  // a device pointer that was truncated to 32 bits
  } else if (!find_origin(context, access) && *pointer >= process_layout::mmap_area_start) {
    causes.push_back(invalid_index);  // device buffers are mapped in the same area
  }
  const Phrase region = make_phrase(info->description);
  const std::optional<Origin> origin = find_origin(context, access);
  const Phrase subject = describe_pointer(origin && context.is_in(origin->address, MemoryKind::host) &&
                                                  *pointer - origin->address < thresholds::max_neighbor_distance
                                              ? origin->argument
                                              : nullptr);
  Explanation explanation =
      make_explanation(info->certainty == Certainty::exact ? messages::proved_host_pointer(subject, region)
                                                           : messages::points_into(subject, region),
                       causes);
  if (access.address && context.is_in(*access.address, MemoryKind::host))
    explanation.diagnostics.push_back(messages::in_region(region));
  return add_diagnostic(explanation, messages::copy_to_device());
}

std::optional<Explanation> explain_unmapped_pointer(const AccessContext& context, const GlobalAccess& access) {
  const std::optional<Origin> origin = find_origin(context, access);
  if (!origin || !access.address || is_buffer_mapped(context, access) ||
      context.is_in(origin->address, MemoryKind::device)) {
    return std::nullopt;
  }
  // Device memory is mapped in large pages, so a pointer in the page of the invalid address is invalid too.
  const Address lowest = access.other_warps.lowest_faulting_address.value_or(*access.address);
  const bool is_in_same_page = lowest / large_page_size == origin->address / large_page_size;
  const bool is_proved = access.base && context.has_complete_map() &&
                         *access.address - origin->address < thresholds::max_buffer_size &&
                         !is_driver_memory_between(context.get_grid(), origin->address, *access.address);
  if (!is_in_same_page && !is_proved) return std::nullopt;
  const Phrase pointer = describe_pointer(origin->argument);
  Explanation explanation = make_explanation(context.has_complete_map() || lowest != access.address
                                                 ? messages::pointer_unmapped(pointer)
                                                 : messages::pointer_in_faulting_page(pointer),
                                             rank_unmapped_pointer_causes(context, origin->address));
  if (explanation.root_causes.front() != host_pointer) return explanation;
  return add_diagnostic(explanation, messages::malloc_alignment());
}

/// A base that nothing shows to be mapped, and that is aligned as a host allocator's block, explains any offset.
std::optional<Explanation> explain_host_aligned_base(const AccessContext& context, const GlobalAccess& access) {
  if (!access.base || !access.address || !has_host_allocator_alignment(*access.base) ||
      !may_be_host_memory(context, *access.base) || is_buffer_mapped(context, access)) {
    return std::nullopt;
  }
  const RootCause indexing = access.depends_on_load ? invalid_index : buffer_overrun;
  return add_diagnostic(make_explanation(messages::may_be_inside_buffer(describe_address(access)),
                                         {host_pointer, indexing, use_after_free}),
                        messages::malloc_alignment());
}

std::optional<Explanation> explain_untraced_address(const AccessContext& context, const GlobalAccess& access) {
  if (!access.address) return std::nullopt;
  const bool has_47_bit_addresses = context.get_grid().entry < process_layout::user_space_end;
  if (*access.address >= (has_47_bit_addresses ? process_layout::user_space_end : address_limit)) {
    if (is_fill_pattern(*access.address)) return Explanation{{invalid_pointer}, {messages::fill_pattern()}};
    return make_explanation(messages::outside_address_space(), {invalid_index, invalid_pointer});
  }
  if (access.valid_address) {
    const PointerArgument* usual = find_argument_below(context, *access.valid_address);
    return make_explanation(usual != nullptr ? messages::far_from_other_lanes(
                                                   {usual->name}, make_phrase(describe_offset(*usual, *access.address)))
                                             : messages::untraced_address(),
                            {invalid_index, invalid_pointer, use_after_free});
  }
  std::vector<RootCause> causes = rank_unmapped_pointer_causes(context, *access.address);
  causes.insert(access.spread.is_localized() ? causes.begin() : causes.end(), invalid_index);
  for (const RootCause cause : {buffer_overrun, invalid_pointer}) {
    if (std::ranges::find(causes, cause) == causes.end()) causes.push_back(cause);
  }
  return make_explanation(messages::untraced_address(), causes);
}

}  // namespace gpucore
