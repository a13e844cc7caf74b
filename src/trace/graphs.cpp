#include "trace/graphs.hpp"

#include <map>
#include <ranges>
#include <set>

namespace gpucore::trace {
namespace {

using format::GraphEvent;
using format::GraphId;
using format::GraphOperation;

/// Child graphs can double the node count at each level, so the total that is copied has a limit.
constexpr std::uint64_t max_copied_nodes = 1 << 22;

/// By node handle, which is 0 if unknown. A child graph's nodes all have the handle of the node that runs it.
using NodeMap = std::multimap<std::uint64_t, const Work*>;

struct GraphState {
  NodeMap nodes;
  std::vector<GraphId> bodies;  ///< Of its conditional nodes.
  const GraphEvent* instantiation = nullptr;
  const GraphEvent* first_replay = nullptr;
  std::optional<std::size_t> run_index;  ///< Reset when the nodes change.
};

class GraphTracker {
 public:
  void add_node(const Work& work) {
    GraphState& graph = remove_node(work.target.graph, work.target.node);
    graph.nodes.emplace(work.target.node, &work);
  }

  void apply_event(const GraphEvent& event, bool is_selected) {
    switch (event.operation) {
      case GraphOperation::instantiate:
      case GraphOperation::update: {
        GraphState graph{.instantiation = &event};
        copy_nodes(event.source, std::nullopt, graph.nodes);
        graphs_[event.graph] = std::move(graph);
        break;
      }
      case GraphOperation::clone:
      case GraphOperation::set_child: {
        NodeMap nodes;
        copy_nodes(event.source, event.node, nodes);
        remove_node(event.graph, event.node).nodes.merge(nodes);
        break;
      }
      case GraphOperation::remove_node: remove_node(event.graph, event.node); break;
      case GraphOperation::set_body: graphs_[event.graph].bodies.push_back(event.source); break;
      case GraphOperation::launch: add_replay(event, is_selected); break;
      default: break;
    }
  }

  bool is_over_limit() const { return copied_node_count_ > max_copied_nodes; }
  std::vector<GraphRun> take_runs() { return std::move(runs_); }

 private:
  GraphState& remove_node(GraphId id, std::uint64_t handle) {
    GraphState& graph = graphs_[id];
    if (handle != 0) graph.nodes.erase(handle);
    graph.run_index.reset();
    return graph;
  }

  /// Copies the nodes of `source` and of its bodies, under their own handles unless `handle` is set.
  void copy_nodes(GraphId source, std::optional<std::uint64_t> handle, NodeMap& output) {
    std::set<GraphId> visited;
    for (std::vector<GraphId> pending{source}; !pending.empty() && !is_over_limit();) {
      const GraphId id = pending.back();
      pending.pop_back();
      if (!visited.insert(id).second) continue;
      const GraphState& graph = graphs_[id];
      copied_node_count_ += graph.nodes.size() + graph.bodies.size();
      for (const auto& [own_handle, work] : graph.nodes) output.emplace(handle.value_or(own_handle), work);
      pending.insert(pending.end(), graph.bodies.begin(), graph.bodies.end());
    }
  }

  void add_replay(const GraphEvent& event, bool is_selected) {
    GraphState& graph = graphs_[event.graph];
    if (graph.first_replay == nullptr) graph.first_replay = &event;
    if (!is_selected) return;
    if (!graph.run_index) {
      graph.run_index = runs_.size();
      GraphRun& run = runs_.emplace_back(GraphRun{{}, graph.instantiation, graph.first_replay});
      copied_node_count_ += graph.nodes.size();
      for (const auto& node : graph.nodes) run.nodes.push_back(node.second);
    }
    runs_[*graph.run_index].last_replay = &event;
  }

  std::map<GraphId, GraphState> graphs_;
  std::vector<GraphRun> runs_;
  std::uint64_t copied_node_count_ = 0;
};

}  // namespace

std::optional<std::vector<GraphRun>> list_graph_runs(const Recording& recording,
                                                     const std::function<bool(const GraphEvent&)>& is_selected) {
  GraphTracker tracker;
  auto work = recording.get_work().begin();
  for (const GraphEvent& event : recording.get_graph_events()) {
    for (; work != recording.get_work().end() && work->event.sequence < event.event.sequence; ++work) {
      if (work->is_node()) tracker.add_node(*work);
    }
    tracker.apply_event(event, event.operation == GraphOperation::launch && is_selected(event));
    if (tracker.is_over_limit()) return std::nullopt;
  }
  return tracker.take_runs();
}

void mark_graph_used(const Recording& recording, GraphId graph) {
  std::set<GraphId> graphs{graph};
  for (const GraphEvent& event : std::views::reverse(recording.get_graph_events())) {
    if (event.source == 0 || !graphs.contains(event.graph)) continue;
    recording.mark_used(event.event);
    if (event.operation == GraphOperation::update) graphs.erase(event.graph);
    graphs.insert(event.source);
  }
}

}  // namespace gpucore::trace
