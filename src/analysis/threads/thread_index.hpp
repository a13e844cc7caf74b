// An index of every resident lane by its stop state, from which fault sites and thread groups are computed.
#pragma once

#include <vector>

#include "gpucore/dump.hpp"

namespace gpucore {

/// Everything that a dump records about a lane's stop. A full GPU has at most a few hundred distinct values.
struct StopState {
  const Grid* grid = nullptr;
  Address pc = 0;
  ExceptionCode exception = 0;
  bool is_active = false;
  bool is_in_driver_call = false;  ///< Such as printf or a failed assert. The PC is then where the call returns.
  bool at_breakpoint = false;
  bool awaits_reconvergence = false;
  bool is_diverged = false;  ///< Some valid lane of the warp is inactive.
  std::vector<Address> return_addresses;

  auto operator<=>(const StopState&) const = default;
};

StopState make_stop_state(const Warp& warp, const Lane& lane, std::vector<Address> return_addresses);

/// The lanes of one warp that share a stop.
struct LaneSet {
  const Warp* warp = nullptr;
  std::uint32_t stop = 0;  ///< An index into ThreadIndex::stops.
  LaneMask lanes = 0;
  Dim3 first_thread;
};

struct ThreadIndex {
  std::vector<StopState> stops;
  std::vector<LaneSet> lane_sets;  ///< In the order of Dump::warps(), so those of a warp or a block are together.
  bool is_complete = true;         ///< False if the lanes of some warp could not be read.
};

ThreadIndex build_thread_index(const Dump& dump);

/// CUDA's linear order of threads, across devices and grids.
bool is_ordered_before(const LaneSet& a, const LaneSet& b);

/// The index in its block of the warp that contains `thread`.
std::uint32_t compute_warp_index(const Grid& grid, Dim3 thread);

}  // namespace gpucore
