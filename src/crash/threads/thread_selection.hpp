// The one thread selector, which the report and every query use.
#pragma once

#include <vector>

#include "analysis/analysis_cache.hpp"
#include "analysis/threads/thread_view.hpp"
#include "gpucore/queries.hpp"

namespace gpucore {

struct SelectedThread {
  ThreadView view;
  Focus focus;
};

/// Throws a usage Error if no thread matches `selector`.
SelectedThread select_thread(const AnalysisCache& cache, const ThreadSelector& selector);

/// `selector.frame`, by default 0. Throws a usage Error unless it is less than `frame_count`.
std::size_t select_frame(const ThreadSelector& selector, std::size_t frame_count);

}  // namespace gpucore
