#include "crash/threads/backtrace.hpp"

#include "crash/threads/thread_selection.hpp"
#include "values/arguments.hpp"

namespace gpucore {

Backtrace read_backtrace(const AnalysisCache& cache, const ThreadSelector& selector, bool with_variables) {
  const auto [view, focus] = select_thread(cache, selector);
  Backtrace backtrace{focus, with_variables ? read_frames_with_variables(cache.get_debug_index(), view)
                                            : symbolize_view(cache.get_code_map(), view)};
  if (selector.frame) backtrace.selected_frame = select_frame(selector, backtrace.frames.size());
  if (with_variables && !backtrace.frames.empty()) {
    Frame& outermost = backtrace.frames.back();
    if (outermost.variables.empty() && outermost.function == focus.kernel.name) {
      outermost.variables = kernel_arguments(cache.get_debug_index(), view.thread.grid());
    }
  }
  return backtrace;
}

}  // namespace gpucore
