#include "analysis/recording/crash_file_rule.hpp"

#include <algorithm>

#include "analysis/recording/buffer_rule.hpp"

namespace gpucore {
namespace {

/// Each needs a search of the allocation history for every pointer argument.
constexpr std::size_t max_diagnosed_executions = 2048;

bool is_inside(Dim3 index, Dim3 size) { return index.x < size.x && index.y < size.y && index.z < size.z; }

bool can_fail_assert(const trace::Recording& recording, const trace::Work& work,
                     const CrashNote::FailedAssert& failure) {
  if (!work.is_launch() || !is_inside(failure.block, work.grid_size) || !is_inside(failure.thread, work.block_size))
    return false;
  // A Triton assert has no function name, and a Triton kernel's name is not mangled.
  const std::string_view name = recording.get_definitions().read_function(work.function).name;
  return !(failure.file.ends_with(".py") && failure.function == "unknown" && name.starts_with("_Z"));
}

}  // namespace

std::vector<trace::Execution> match_crash_note(const trace::Recording& recording, const CrashNote& note) {
  std::vector<trace::Execution> executions = trace::list_pending_executions(recording, false);
  // The driver checks a transfer's range when it is submitted, so only that of a graph's node can become invalid.
  std::erase_if(executions, [](const trace::Execution& execution) {
    return !execution.work->is_launch() && !execution.work->is_node();
  });
  if (note.failed_assert) {
    std::erase_if(executions, [&](const trace::Execution& execution) {
      return !can_fail_assert(recording, *execution.work, *note.failed_assert);
    });
  } else if (note.mmu_fault && executions.size() <= max_diagnosed_executions) {
    // Work that was given a pointer to the released memory that holds the page is preferred to a wild index.
    std::vector<trace::Execution> stale;
    std::ranges::copy_if(executions, std::back_inserter(stale), [&](const trace::Execution& execution) {
      const BufferDiagnosis diagnosis = diagnose_buffer(recording, execution, {.address = note.mmu_fault->page});
      return diagnosis.is_freed && diagnosis.buffer->contains(note.mmu_fault->page);
    });
    if (!stale.empty()) return stale;
  }
  return executions;
}

}  // namespace gpucore
