// Finds the recorded work that can be a dump's faulting kernel. docs/recordings.md gives the method.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "trace/recording.hpp"

namespace gpucore::trace {

/// Work that was submitted to run: directly, or as a node of a graph that was replayed.
struct Execution {
  const Work* work = nullptr;

  // Null unless `work` is a node. As in GraphRun.
  const format::GraphEvent* instantiation = nullptr;
  const format::GraphEvent* first_replay = nullptr;
  const format::GraphEvent* last_replay = nullptr;

  /// When its parameters were fixed.
  Sequence get_argument_sequence() const { return work->event.sequence; }

  /// When it was last submitted to a stream.
  Sequence get_run_sequence() const { return (last_replay != nullptr ? last_replay->event : work->event).sequence; }
};

/// What the dump says of a kernel. What it does not say is unset.
struct KernelIdentity {
  std::string mangled_name;
  std::optional<std::vector<std::uint8_t>> parameters;
  std::optional<Dim3> grid_size;
  std::optional<Dim3> block_size;
  std::optional<std::uint64_t> grid_id;  ///< Only if the process has one context, since each numbers its own grids.

  /// The faulting warp had exited, so the kernel may have passed a synchronization without an error.
  bool has_exited = false;
};

void sort_latest_first(std::vector<Execution>& executions);

/// The work that no wait shows to have finished without an error, latest first.
std::vector<Execution> list_pending_executions(const Recording& recording, bool has_exited);

/// Whether `address` was mapped only after some pending work was submitted. The host runs ahead of the GPU, so that
/// work can have faulted on it.
bool is_mapped_after_submission(const Recording& recording, Address address);

/// Those of them that fit `kernel`.
std::vector<Execution> match_kernel(const Recording& recording, const KernelIdentity& kernel);

/// Marks the events that make `execution` pending.
void mark_execution_used(const Recording& recording, const Execution& execution);

}  // namespace gpucore::trace
