// Determines which threads wait for which, in a dump that records no fault.
#pragma once

#include "analysis/analysis_cache.hpp"

namespace gpucore {

/// Sets `diagnostics` and `waits`. Every resident warp must be in the dump, since an absent one counts as exited.
Hang diagnose_hang(const AnalysisCache& cache);

}  // namespace gpucore
