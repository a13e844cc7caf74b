// Reconstructs which nodes each replay of a CUDA graph ran.
#pragma once

#include <functional>
#include <vector>

#include "trace/recording.hpp"

namespace gpucore::trace {

/// Consecutive replays of an executable graph between which its nodes did not change.
struct GraphRun {
  std::vector<const Work*> nodes;
  const format::GraphEvent* instantiation = nullptr;  ///< Or the last whole update.
  const format::GraphEvent* first_replay = nullptr;   ///< The first since `instantiation` that is still recorded.
  const format::GraphEvent* last_replay = nullptr;
};

/// The runs of the replays that `is_selected` accepts. Unset if the graphs hold more nodes than the limit in
/// graphs.cpp.
std::optional<std::vector<GraphRun>> list_graph_runs(const Recording& recording,
                                                     const std::function<bool(const format::GraphEvent&)>& is_selected);

/// Marks the events that built the executable `graph`, apart from its nodes and replays.
void mark_graph_used(const Recording& recording, format::GraphId graph);

}  // namespace gpucore::trace
