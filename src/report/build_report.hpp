// Assembles the report of a GPU dump.
#pragma once

#include "analysis/analysis_cache.hpp"
#include "analysis/threads/thread_view.hpp"
#include "gpucore/analyze.hpp"

namespace gpucore {

/// `selected_thread`, unless it is null, replaces the faulting thread as the source of the variables.
Report build_report(const AnalysisCache& cache, const AnalysisOptions& options, const ThreadView* selected_thread);

}  // namespace gpucore
