// The implementation of Crash::read_backtrace().
#pragma once

#include "analysis/analysis_cache.hpp"
#include "gpucore/queries.hpp"

namespace gpucore {

Backtrace read_backtrace(const AnalysisCache& cache, const ThreadSelector& selector, bool with_variables);

}  // namespace gpucore
