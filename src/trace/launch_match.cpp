#include "trace/launch_match.hpp"

#include <algorithm>
#include <limits>

#include "trace/allocations.hpp"
#include "trace/completion_index.hpp"
#include "trace/graphs.hpp"

namespace gpucore::trace {
namespace {

/// The padding between parameters is not compared: the recording has zeros there, and the dump has anything.
bool has_parameters(const Work& launch, const FunctionInfo& function, Bytes expected) {
  if ((launch.event.header.flags & format::parameters_unknown) != 0) return true;
  const std::size_t size = std::min(launch.parameters.size(), expected.size());
  return std::ranges::all_of(function.parameters, [&](const format::ParameterExtent& extent) {
    if (extent.offset > size || extent.size > size - extent.offset) return true;
    return std::ranges::equal(launch.parameters.subspan(extent.offset, extent.size),
                              expected.subspan(extent.offset, extent.size));
  });
}

bool is_matching_launch(const Recording& recording, const Work& launch, const KernelIdentity& kernel) {
  // The dump gives a cooperative launch the grid size (1,1,1).
  const bool is_cooperative = (launch.event.header.flags & format::cooperative_launch) != 0;
  if (launch.block_size != kernel.block_size.value_or(launch.block_size)) return false;
  if (!is_cooperative && launch.grid_size != kernel.grid_size.value_or(launch.grid_size)) return false;
  const FunctionInfo function = recording.get_definitions().read_function(launch.function);
  if (!function.name.empty() && !kernel.mangled_name.empty() && function.name != kernel.mangled_name) return false;
  return !kernel.parameters || has_parameters(launch, function, *kernel.parameters);
}

/// The driver runs some copies and memsets as kernels of its own, such as memcpy128 and memset32.
bool is_matching_transfer(const Work& transfer, const KernelIdentity& kernel) {
  const bool is_copy = transfer.event.header.kind == format::RecordKind::copy;
  if (!kernel.mangled_name.starts_with(is_copy ? "memcpy" : "memset")) return false;
  if (!kernel.parameters) return true;
  const Work grid{.parameters = *kernel.parameters};
  return is_given_range(grid, transfer.destination, transfer.destination_span) &&
         (!is_copy || is_given_range(grid, transfer.source, transfer.source_span));
}

/// A grid id counts the context's launches and the driver's own kernels, so it is never below the launch's ordinal.
void remove_later_launches(const Recording& recording, std::uint64_t grid_id, std::vector<Execution>& executions) {
  const std::vector<Work>& work = recording.get_work();
  const auto is_of_other_device = [&](const Work& other) { return other.event.device != work.front().event.device; };
  if (std::ranges::any_of(work, is_of_other_device)) return;
  const auto is_later = [&](const Execution& execution) { return execution.work->ordinal > grid_id; };
  if (!std::ranges::all_of(executions, is_later)) std::erase_if(executions, is_later);
}

}  // namespace

void sort_latest_first(std::vector<Execution>& executions) {
  std::ranges::sort(executions, std::greater(), [](const Execution& execution) {
    return std::pair(execution.get_run_sequence(), execution.get_argument_sequence());
  });
}

std::vector<Execution> list_pending_executions(const Recording& recording, bool has_exited) {
  const CompletionIndex completions(recording, has_exited);
  const format::ErrorEvent& error = recording.get_header().first_error;
  const auto is_pending = [&](const EventHeader& event, std::uint64_t stream) {
    return !completions.is_complete(event, stream) && (error.code == 0 || event.sequence <= error.event.sequence);
  };
  const auto runs = list_graph_runs(
      recording, [&](const format::GraphEvent& replay) { return is_pending(replay.event, replay.stream); });
  if (!runs) return {};

  std::vector<Execution> executions;
  for (const Work& work : recording.get_work()) {
    if (!work.is_node() && is_pending(work.event, work.target.stream)) executions.push_back({&work});
  }
  for (const GraphRun& run : *runs) {
    for (const Work* node : run.nodes)
      executions.push_back({node, run.instantiation, run.first_replay, run.last_replay});
  }
  sort_latest_first(executions);
  return executions;
}

bool is_mapped_after_submission(const Recording& recording, Address address) {
  const Lifetime* mapping = find_mapping(recording, address, std::numeric_limits<Sequence>::max());
  if (mapping == nullptr) return false;
  return std::ranges::any_of(list_pending_executions(recording, false), [&](const Execution& execution) {
    const EventHeader& submission =
        execution.first_replay != nullptr ? execution.first_replay->event : execution.work->event;
    return submission.sequence < mapping->allocated.sequence;
  });
}

std::vector<Execution> match_kernel(const Recording& recording, const KernelIdentity& kernel) {
  std::vector<Execution> executions = list_pending_executions(recording, kernel.has_exited);
  std::erase_if(executions, [&](const Execution& execution) {
    const Work& work = *execution.work;
    return !(work.is_launch() ? is_matching_launch(recording, work, kernel) : is_matching_transfer(work, kernel));
  });
  if (kernel.grid_id) remove_later_launches(recording, *kernel.grid_id, executions);
  return executions;
}

void mark_execution_used(const Recording& recording, const Execution& execution) {
  recording.mark_used(execution.work->event);
  if (execution.last_replay == nullptr) return;
  if (recording.get_used_events().contains(execution.last_replay->event.sequence)) return;
  recording.mark_used(execution.first_replay->event);
  recording.mark_used(execution.last_replay->event);
  mark_graph_used(recording, execution.last_replay->graph);
}

}  // namespace gpucore::trace
