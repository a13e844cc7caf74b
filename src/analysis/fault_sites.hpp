// Groups the faulting warps by exception and source location.
#pragma once

#include <memory>
#include <vector>

#include "analysis/threads/thread_index.hpp"
#include "symbols/code_map.hpp"

namespace gpucore {

struct FaultingWarp {
  const Warp* warp = nullptr;
  LaneMask lanes = 0;  ///< Those that the dump flags.
};

struct FaultSite {
  ExceptionCode code = 0;  ///< 0 for a trap.
  const Sm* sm = nullptr;
  const Grid* grid = nullptr;  ///< Never null, but `placeholder_grid` if the dump does not say.

  /// The error PC; or the trap, or the call of the assert, which has none. Unknown for a fault of the whole device.
  std::optional<Address> pc;

  /// In CUDA's order. Empty if only the SM's row shows the fault, because the warp has exited.
  std::vector<FaultingWarp> warps;
  std::uint64_t exited_warp_count = 0;

  /// A grid of no size, through which the code of a finished grid can still be looked up.
  std::shared_ptr<const Grid> placeholder_grid;
};

/// Sites with a resident warp come first, and among them exceptions precede traps.
std::vector<FaultSite> find_fault_sites(const CodeMap& code, const ThreadIndex& thread_index);

/// Whether the lanes of a stop are part of a fault: flagged with an exception, or stopped by a trap.
bool is_fault_stop(const CodeMap& code, const StopState& stop);

}  // namespace gpucore
