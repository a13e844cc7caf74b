// Chooses the warps whose local memory a dump keeps. On a full GPU that memory is four fifths of a standard dump.
#pragma once

#include <set>
#include <vector>

#include "gpucore/dump.hpp"
#include "gpucore/report.hpp"

namespace gpucore::capture {

inline constexpr std::uint64_t local_memory_budget = 8 << 20;

/// Whether the warp stopped at an exception, a trap or an assert.
bool is_faulting_warp(const Warp& warp);

/// The section indexes of the lane tables whose local memory is to be removed. Every warp whose local memory contains
/// one of `read_offsets` keeps it. So do, while `local_memory_budget` lasts, the warps of the blocks that `report`
/// names, the faulting warps, and then the others.
std::set<std::uint32_t> select_pruned_lane_tables(const Dump& dump, const Report& report,
                                                  std::vector<std::uint64_t> read_offsets);

}  // namespace gpucore::capture
