#include "trace/allocations.hpp"

#include <algorithm>
#include <ranges>

#include "formats/code_names.hpp"
#include "io/text.hpp"
#include "trace/stacks.hpp"

namespace gpucore::trace {
namespace {

using RecordedKind = format::AllocationKind;

/// Linux maps nothing below this address.
constexpr Address min_pointer_value = 1 << 16;

bool is_driver_allocation(const Lifetime& lifetime) { return get_allocation_layer(lifetime.kind) == 1; }

const Lifetime* mark_lifetime(const Recording& recording, const Lifetime& lifetime) {
  recording.mark_used(lifetime.allocated);
  if (lifetime.freed) recording.mark_used(*lifetime.freed);
  return &lifetime;
}

template <class Predicate>
const Lifetime* find_last_lifetime(const Recording& recording, Predicate predicate) {
  const std::vector<Lifetime>& lifetimes = recording.get_lifetimes();
  const auto found = std::find_if(lifetimes.rbegin(), lifetimes.rend(), predicate);
  return found != lifetimes.rend() ? mark_lifetime(recording, *found) : nullptr;
}

bool is_owner(const Lifetime& lifetime, Address address, Sequence sequence) {
  return lifetime.contains(address) && lifetime.allocated.sequence <= sequence &&
         lifetime.kind != RecordedKind::reservation;
}

bool has_tensors(const Recording& recording, const Lifetime& segment) {
  return is_driver_allocation(segment) &&
         find_last_lifetime(recording, [&](const Lifetime& tensor) {
           return tensor.kind == RecordedKind::tensor &&
                  (segment.contains(tensor.address) || tensor.contains(segment.address)) &&
                  segment.is_live_at(tensor.allocated.sequence);
         }) != nullptr;
}

AllocationKind convert_kind(RecordedKind kind) {
  switch (kind) {
    case RecordedKind::device: return AllocationKind::device;
    case RecordedKind::pool: return AllocationKind::pool;
    case RecordedKind::managed: return AllocationKind::managed;
    case RecordedKind::pinned:
    case RecordedKind::registered: return AllocationKind::pinned;
    case RecordedKind::imported: return AllocationKind::ipc;
    case RecordedKind::reservation:
    case RecordedKind::mapping: return AllocationKind::mapped;
    case RecordedKind::tensor: return AllocationKind::tensor;
  }
  return AllocationKind::device;
}

}  // namespace

const Lifetime* find_owner(const Recording& recording, Address address, Sequence sequence) {
  return find_last_lifetime(recording, [&](const Lifetime& lifetime) { return is_owner(lifetime, address, sequence); });
}

const Lifetime* find_mapping(const Recording& recording, Address address, Sequence sequence) {
  return find_last_lifetime(recording, [&](const Lifetime& lifetime) {
    return lifetime.contains(address) && lifetime.is_live_at(sequence) && is_driver_allocation(lifetime);
  });
}

const Lifetime* find_reservation(const Recording& recording, Address address, Sequence sequence) {
  return find_last_lifetime(recording, [&](const Lifetime& lifetime) {
    return lifetime.kind == RecordedKind::reservation && lifetime.contains(address) && lifetime.is_live_at(sequence);
  });
}

const Lifetime* find_page_mapping(const Recording& recording, Address address, Sequence sequence) {
  return find_last_lifetime(recording, [&](const Lifetime& lifetime) {
    return is_driver_allocation(lifetime) && lifetime.shares_page_with(address) &&
           (!lifetime.freed || lifetime.freed->sequence > sequence);
  });
}

std::vector<const Lifetime*> list_owners(const Recording& recording, Address address, Sequence sequence,
                                         std::size_t limit) {
  std::vector<const Lifetime*> owners;
  const std::vector<Lifetime>& lifetimes = recording.get_lifetimes();
  for (auto lifetime = lifetimes.rbegin(); lifetime != lifetimes.rend() && owners.size() < limit; ++lifetime) {
    if (!is_owner(*lifetime, address, sequence)) continue;
    const bool is_segment = is_driver_allocation(*lifetime) && !owners.empty() &&
                            owners.back()->kind == RecordedKind::tensor &&
                            lifetime->is_live_at(owners.back()->allocated.sequence);
    if (!is_segment) owners.push_back(mark_lifetime(recording, *lifetime));
  }
  return owners;
}

bool is_pool_region(const Recording& recording, const Lifetime& lifetime) {
  if (!is_driver_allocation(lifetime)) return false;
  const RecordedStack stack = read_stack(recording.get_definitions(), recording.get_annotations(),
                                         lifetime.allocated.python_stack, lifetime.allocated.native_stack);
  const auto is_pool_allocator = [](const Frame& frame) {
    return contains_any(frame.function, code_names::pool_allocators) ||
           contains_any(frame.file, code_names::pool_allocators) ||
           contains_any(frame.module, code_names::pool_allocators);
  };
  return (!stack.python_frames.empty() && is_pool_allocator(stack.python_frames.front())) ||
         std::ranges::any_of(stack.frames, is_pool_allocator) || has_tensors(recording, lifetime);
}

Allocation describe_lifetime(const Recording& recording, const Lifetime& lifetime, Sequence sequence) {
  Allocation allocation{.kind = convert_kind(lifetime.kind),
                        .address = lifetime.address,
                        .size = lifetime.size,
                        .allocated_at = resolve_stack(recording, lifetime.allocated)};
  if (lifetime.freed && lifetime.freed->sequence <= sequence)
    allocation.freed_at = resolve_stack(recording, *lifetime.freed);
  return allocation;
}

std::vector<PointerWord> list_pointer_words(const Work& work) {
  std::vector<PointerWord> words{{0, work.destination}, {sizeof(Address), work.source}};
  for (ByteReader reader = make_reader(work.parameters); reader.remaining() >= sizeof(Address);) {
    const auto offset = static_cast<std::uint32_t>(reader.offset());
    words.push_back({offset, reader.u64()});
  }
  std::erase_if(words, [](const PointerWord& word) { return word.value < min_pointer_value; });
  return words;
}

bool is_given_range(const Work& work, Address address, std::uint64_t size) {
  if (address - work.destination < work.destination_span || address - work.source < work.source_span) return true;
  return std::ranges::any_of(list_pointer_words(work),
                             [&](const PointerWord& word) { return word.value - address < size; });
}

MappedRanges::MappedRanges(const Recording& recording) : recording_(recording) {
  // Frees are recorded before the driver waits for the GPU, so one that follows the last submission may be pending.
  Sequence last_submission = recording.get_work().empty() ? 0 : recording.get_work().back().event.sequence;
  if (!recording.get_graph_events().empty())
    last_submission = std::max(last_submission, recording.get_graph_events().back().event.sequence);
  for (const Lifetime& lifetime : recording.get_lifetimes()) {
    if (!is_driver_allocation(lifetime)) continue;
    if (!lifetime.freed || lifetime.freed->sequence > last_submission) {
      lifetimes_.push_back(&lifetime);
    } else if (lifetime.kind == RecordedKind::device || lifetime.kind == RecordedKind::mapping) {
      released_.push_back(&lifetime);  // A pool can keep freed memory mapped.
    }
  }
  std::ranges::stable_sort(lifetimes_, {}, &Lifetime::address);
}

const Lifetime* MappedRanges::find_overlap(Address first, Address last) const {
  const auto next = std::ranges::upper_bound(lifetimes_, last, {}, &Lifetime::address);
  if (next == lifetimes_.begin()) return nullptr;
  const Lifetime& lifetime = **std::prev(next);
  return lifetime.address + lifetime.size > first ? mark_lifetime(recording_, lifetime) : nullptr;
}

const Lifetime* MappedRanges::find_live(Address address) const {
  const Lifetime* lifetime = find_overlap(address, address);
  return lifetime != nullptr && !lifetime->freed ? lifetime : nullptr;
}

bool MappedRanges::is_unmapped(Address address) const {
  const Address page = address & ~(device_page_size - 1);
  if (!recording_.has_all_live_allocations() || find_overlap(page, page + device_page_size - 1) != nullptr)
    return false;
  const auto is_large = [](const Lifetime& lifetime) { return lifetime.size >= device_page_size; };
  const Lifetime* preceding = page != 0 ? find_overlap(page - 1, page - 1) : nullptr;
  if (preceding != nullptr && is_large(*preceding) && preceding->kind != RecordedKind::pool) return true;
  const auto released = std::find_if(released_.rbegin(), released_.rend(),
                                     [address](const Lifetime* lifetime) { return lifetime->contains(address); });
  return released != released_.rend() && is_large(*mark_lifetime(recording_, **released));
}

}  // namespace gpucore::trace
