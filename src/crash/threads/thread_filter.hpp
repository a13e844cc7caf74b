// Finds the threads that match a ThreadSelector.
#pragma once

#include <vector>

#include "analysis/analysis_cache.hpp"
#include "gpucore/queries.hpp"

namespace gpucore {

struct WarpLanes {
  const Warp* warp = nullptr;
  LaneMask lanes = 0;
};

/// In the order of Dump::warps(). If a field of `selector` excludes every thread, throws a usage Error that names the
/// field and lists its available values.
std::vector<WarpLanes> filter_warps(const AnalysisCache& cache, const ThreadSelector& selector);

}  // namespace gpucore
