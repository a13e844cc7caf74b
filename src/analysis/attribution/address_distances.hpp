// Selects faulting lanes without a memory map, by the distances between their addresses and their buffers.
#pragma once

#include <vector>

#include "analysis/attribution/access_context.hpp"

namespace gpucore {

using LaneList = std::vector<LaneAccess*>;

/// The lanes that a heuristic selects, and its evidence. Empty if it does not apply.
struct LaneSelection {
  LaneList lanes;
  std::optional<Diagnostic> evidence;
  bool are_others_valid = false;
  std::optional<Address> base;  ///< The argument that the selection takes for the lanes' base, if they have none.
};

/// The candidates that are farther from their buffer, and from the rest of `warp_lanes`, than a valid index allows.
LaneSelection select_outliers(const AccessContext& context, std::span<const LaneAccess> warp_lanes,
                              const LaneList& candidates);

/// If all candidates share a base and one is outside its buffer, then the farthest is. Selects those in its page.
LaneSelection select_farthest(const LaneList& candidates);

/// The candidates just before a buffer that starts a large page, or just past the start of the highest large page.
LaneSelection select_at_page_boundary(const AccessContext& context, const LaneList& candidates);

/// Of candidates that share a base and have only their low words, the one whose offset modulo 2^32 is the highest, if
/// that is just past the start of a large page which the others do not reach.
LaneSelection select_by_low_word(const LaneList& candidates);

/// The candidates for which is_beyond_driver_memory() holds.
LaneSelection select_outside_buffer(const Grid& grid, const LaneList& candidates);

/// The candidates that are far below their base, and below another pointer argument that is below it too.
LaneSelection select_far_below_base(const AccessContext& context, const LaneList& candidates);

/// Whether driver memory lies between the base of `lane` and every address that it can have accessed.
bool is_beyond_driver_memory(const Grid& grid, const LaneAccess& lane);

/// Whether `lane` accessed local memory so far below its stack pointer that it is probably outside the stack.
bool is_far_below_stack(const AccessContext& context, const LaneAccess& lane);

/// Whether the grid's code, a constant bank or an address window lies between the two, so that no buffer holds both.
bool is_driver_memory_between(const Grid& grid, Address first, Address second);

/// Whether enough bits of the address are known to measure distances from it.
bool is_located(const LaneAccess& lane);

bool are_in_one_page(sass::KnownBits first, sass::KnownBits second, std::uint64_t page_size);

/// Whether both accessed the same small page, which can be decided for some addresses that are partly unknown.
bool access_same_page(const LaneAccess& first, const LaneAccess& second);

/// Whether `highest` is in the first small page of a large page, and `lowest` is in an earlier large page.
bool ends_just_past_page(Address lowest, Address highest);

/// Whether the address can be its base plus an invalid index, rather than another argument or no pointer at all.
bool is_derived_from_base(const AccessContext& context, const LaneAccess& lane);

/// A lower bound of the distance from the base, or else from the nearest argument or the median of `warp_lanes`.
std::uint64_t compute_distance(const AccessContext& context, std::span<const LaneAccess> warp_lanes,
                               const LaneAccess& lane);

/// Whether `distance` is an outlier in a warp whose valid addresses have distances up to `usual_distance`.
bool is_outlier(std::uint64_t distance, std::uint64_t usual_distance);

}  // namespace gpucore
