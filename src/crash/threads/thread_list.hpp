// The implementation of Crash::list_threads().
#pragma once

#include "analysis/analysis_cache.hpp"
#include "gpucore/queries.hpp"

namespace gpucore {

ThreadList list_threads(const AnalysisCache& cache, const ThreadSelector& selector);

}  // namespace gpucore
