// The allocation history of an address.
#pragma once

#include <vector>

#include "gpucore/recording.hpp"
#include "trace/recording.hpp"

namespace gpucore::trace {

/// The last allocation of `address` that was made by `sequence`, live or not, or null. A tensor comes after its
/// segment, so it is preferred to it.
const Lifetime* find_owner(const Recording& recording, Address address, Sequence sequence);

/// The driver allocation that holds `address` at `sequence`, or null.
const Lifetime* find_mapping(const Recording& recording, Address address, Sequence sequence);

/// The address reservation that holds `address` at `sequence`, or null.
const Lifetime* find_reservation(const Recording& recording, Address address, Sequence sequence);

/// A driver allocation that overlaps the page of `address` and was not freed by `sequence`, or null. The GPU lags
/// behind the host, so work that was submitted at `sequence` can also reach what was allocated later.
const Lifetime* find_page_mapping(const Recording& recording, Address address, Sequence sequence);

/// The last `limit` owners of `address` by `sequence`, latest first, without the segments that tensors were made in.
std::vector<const Lifetime*> list_owners(const Recording& recording, Address address, Sequence sequence,
                                         std::size_t limit);

/// Whether `lifetime` is a region that a framework divides among its buffers, so that its bounds and its stack are
/// not those of any one buffer.
bool is_pool_region(const Recording& recording, const Lifetime& lifetime);

/// `freed_at` is set only if it was freed by `sequence`.
Allocation describe_lifetime(const Recording& recording, const Lifetime& lifetime, Sequence sequence);

/// An aligned 8-byte word of a launch's parameters, or the destination or source of a copy or memset.
struct PointerWord {
  std::uint32_t offset = 0;
  Address value = 0;
};

/// The words of `work` that are large enough to be addresses.
std::vector<PointerWord> list_pointer_words(const Work& work);

/// Whether `work` was given a pointer into, or transfers a part of, [address, address + size).
bool is_given_range(const Work& work, Address address, std::uint64_t size);

/// The memory that the GPU could access while the last recorded work ran.
class MappedRanges {
 public:
  explicit MappedRanges(const Recording& recording);

  /// The driver allocation that holds `address` and was never freed, or null.
  const Lifetime* find_live(Address address) const;

  /// Whether the page of `address` has no allocation, and either held one that was freed or follows a large one.
  /// Any other page can hold what the driver allocates for itself, such as a module's variables.
  bool is_unmapped(Address address) const;

 private:
  const Lifetime* find_overlap(Address first, Address last) const;

  const Recording& recording_;
  std::vector<const Lifetime*> lifetimes_;  ///< By ascending address.
  std::vector<const Lifetime*> released_;
};

}  // namespace gpucore::trace
