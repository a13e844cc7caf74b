// All resident threads, grouped by source location and activity.
#pragma once

#include <vector>

#include "analysis/threads/wait_state.hpp"

namespace gpucore {

struct ThreadGroups {
  std::vector<ThreadGroup> groups;  ///< Faulted groups first, then those that others may wait for.
  std::vector<CallStack> stacks;    ///< For each group, the stack of one of its threads.

  // In the order of ThreadIndex::stops.
  std::vector<std::uint32_t> stop_group_indexes;
  std::vector<WaitState> stop_wait_states;

  std::uint32_t get_group_index(const LaneSet& set) const { return stop_group_indexes[set.stop]; }
};

/// Every grid of every device, in the order of Report::kernels.
std::vector<const Grid*> list_grids(const Dump& dump);

ThreadGroups group_threads(const CodeMap& code, const ThreadIndex& thread_index);

}  // namespace gpucore
