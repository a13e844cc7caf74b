#include "analysis/recording/bounds_causes.hpp"

#include "messages/catalog/recording.hpp"
#include "messages/catalog/root_cause.hpp"
#include "trace/allocations.hpp"

namespace gpucore {
namespace {

/// A loaded index that misses by more than this fraction of the buffer is likelier to be wrong than the buffer's size.
constexpr std::uint64_t small_overrun_divisor = 64;
constexpr std::uint64_t min_small_overrun = 4096;

/// The resident blocks of a kernel that streams through memory are within this of each other.
constexpr std::uint64_t max_resident_span = 32 << 20;
constexpr std::size_t max_crossed_mappings = 256;

/// The element size for which `address` is in `buffer` once 2^32 is added to its index. Unset if there is none. An
/// index that has wrapped starts at -2^31, so one that is nearer to 0 is likelier to be a sentinel times a row size.
std::optional<std::uint64_t> find_wrapped_element_size(const trace::Lifetime& buffer, Address address) {
  for (std::uint64_t size = 1; size <= max_element_size; size *= 2) {
    const std::uint64_t half_range = size << 31U;
    const std::uint64_t distance = buffer.address - address;
    if (distance > half_range / 2 && distance <= half_range && buffer.contains(address + 2 * half_range)) return size;
  }
  return std::nullopt;
}

/// Whether `address` is near the first unmapped page after `buffer`, where a kernel that runs past its end must fault.
bool is_near_first_gap(const trace::Recording& recording, trace::Sequence sequence, const trace::Lifetime& buffer,
                       Address address) {
  Address end = buffer.address + buffer.size;
  for (std::size_t i = 0; i < max_crossed_mappings && end <= address; ++i) {
    const trace::Lifetime* mapping = trace::find_page_mapping(recording, end, sequence);
    if (mapping == nullptr) return address - end < max_resident_span;
    const Address last_page = std::max(end, mapping->address + mapping->size - 1) / trace::device_page_size;
    end = (last_page + 1) * trace::device_page_size;
  }
  return false;
}

/// Whether a freed buffer held both `pointer` and `address`, so that `pointer` may be a stale pointer to that one.
bool has_larger_predecessor(const trace::Recording& recording, trace::Sequence sequence, Address pointer,
                            Address address) {
  const trace::Lifetime* owner = trace::find_owner(recording, address, sequence);
  return owner != nullptr && !owner->is_live_at(sequence) && owner->address == pointer &&
         !trace::is_pool_region(recording, *owner);
}

}  // namespace

std::optional<BoundsCauses> rank_bounds_causes(const trace::Recording& recording, const trace::Execution& execution,
                                               const AccessFacts& access, const trace::Lifetime& buffer,
                                               Address address) {
  using enum RootCause;
  const std::optional<std::uint64_t> wrapped_size = find_wrapped_element_size(buffer, address);
  // An index that was loaded, and is outside the buffer whether or not it wrapped, is likelier to be invalid itself.
  if (!access.root_causes.empty() && access.root_causes.front() == integer_overflow) {
    if (wrapped_size || !access.depends_on_load) return std::nullopt;
    return BoundsCauses{{invalid_index, integer_overflow}};
  }
  if (wrapped_size && access.has_root_cause(integer_overflow)) {
    return BoundsCauses{{integer_overflow, invalid_index},
                        {messages::inside_without_wrap({*wrapped_size}), messages::use_64_bit_index()}};
  }

  const trace::Sequence sequence = execution.get_run_sequence();
  const bool is_past_end = address > buffer.address;
  const std::uint64_t distance = is_past_end ? address - buffer.address - buffer.size : buffer.address - address;
  const bool is_near = distance <= std::max(buffer.size, trace::device_page_size);
  const bool is_slight = distance <= std::max(buffer.size / small_overrun_divisor, min_small_overrun);
  const bool is_overrun =
      is_past_end &&
      (is_slight || (!access.depends_on_load && (is_near || is_near_first_gap(recording, sequence, buffer, address))));
  if (access.base && has_larger_predecessor(recording, sequence, *access.base, address))
    return BoundsCauses{{is_overrun ? buffer_overrun : invalid_index, use_after_free},
                        {messages::inside_predecessor()}};
  if (is_overrun) return BoundsCauses{{buffer_overrun, invalid_index}};
  if (is_near || access.has_root_cause(buffer_overrun)) return BoundsCauses{{invalid_index, buffer_overrun}};
  if (access.has_root_cause(integer_overflow) || !access.depends_on_load)
    return BoundsCauses{{invalid_index, integer_overflow}};
  return BoundsCauses{{invalid_index}};
}

}  // namespace gpucore
