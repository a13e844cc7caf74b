// The implementation of Crash::read_memory_map().
#pragma once

#include "analysis/analysis_cache.hpp"
#include "gpucore/queries.hpp"

namespace gpucore {

MemoryMap read_memory_map(const AnalysisCache& cache, const ThreadSelector& selector);

}  // namespace gpucore
