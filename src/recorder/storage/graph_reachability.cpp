#include "recorder/storage/graph_reachability.hpp"

#include <algorithm>
#include <tuple>

namespace gpucore::recorder {
namespace {

// The keys of the members that are not nodes. A node's key is its handle, which is a heap address.
constexpr std::uint64_t irreplaceable_key = 0, source_key = 1, replay_key = 2, destroy_key = 3;

constexpr unsigned max_graph_depth = 64;

/// Kernel parameters outside this range are not pointers.
constexpr std::uint64_t min_pointer = 1 << 16, max_pointer = std::uint64_t{1} << 57;

std::uint64_t get_graph_event_key(const format::GraphEvent& event) {
  using enum format::GraphOperation;
  switch (event.operation) {
    case update:
    case instantiate:
    case clone: return source_key;
    case launch: return event.replay_count == 1 ? irreplaceable_key : replay_key;
    case destroy: return destroy_key;
    case set_child:
    case remove_node: return event.node;
    default: return irreplaceable_key;
  }
}

std::uint64_t get_member_key(const format::EventHeader& event) {
  switch (event.header.kind) {
    case format::RecordKind::launch: return as<format::LaunchEvent>(event).target.node;
    case format::RecordKind::copy: return as<format::CopyEvent>(event).target.node;
    case format::RecordKind::memset: return as<format::MemsetEvent>(event).target.node;
    case format::RecordKind::graph: return get_graph_event_key(as<format::GraphEvent>(event));
    default: return irreplaceable_key;
  }
}

}  // namespace

bool GraphReachability::mark_live_graphs() {
  for (std::size_t count = 0; count <= records_.size() / format::record_alignment / 64; ++count) {
    if (!marks_.push_back(0)) return false;
  }
  for (std::uint32_t position = 0; position < records_.size(); position += get_event(position).header.size) {
    const format::EventHeader& event = get_event(position);
    const format::GraphId graph = get_graph_id(event);
    if (graph != 0 && !members_.push_back({graph, position, get_member_key(event), event.sequence})) return false;
  }
  std::ranges::sort(members_, {},
                    [](const Member& member) { return std::tuple(member.graph, member.key, ~member.sequence); });

  for (const Member* first = members_.begin(); first != members_.end();) {
    const Member* last = first;
    bool is_destroyed = false;
    for (; last != members_.end() && last->graph == first->graph; ++last) is_destroyed |= last->key == destroy_key;
    if (!is_destroyed) mark_graph(first->graph, UINT64_MAX, 0);
    first = last;
  }

  for (const Member& member : members_) {
    if (is_marked(member.position) && !add_node_pointers(get_event(member.position))) return false;
  }
  std::ranges::sort(pointers_, {}, &NodePointer::address);
  return true;
}

void GraphReachability::mark_graph(format::GraphId graph, std::uint64_t end_sequence, unsigned depth) {
  if (depth > max_graph_depth) return;
  std::uint64_t marked_key = irreplaceable_key;
  for (const Member& member : std::ranges::equal_range(members_, graph, {}, &Member::graph)) {
    // A destroyed source keeps its `destroy` event, or the next collection would treat it as live.
    if (member.sequence >= end_sequence && member.key != destroy_key) continue;
    if (member.key != irreplaceable_key && member.key == marked_key) continue;
    marked_key = member.key;
    const bool was_marked = is_marked(member.position);
    mark(member.position);
    const format::EventHeader& event = get_event(member.position);
    if (event.header.kind != format::RecordKind::graph) continue;
    const auto& graph_event = as<format::GraphEvent>(event);
    if (graph_event.operation == format::GraphOperation::set_body) {
      mark_graph(graph_event.source, end_sequence, depth + 1);
    } else if (graph_event.source != 0 && !was_marked) {
      mark_graph(graph_event.source, member.sequence, depth + 1);
    }
  }
}

bool GraphReachability::add_node_pointers(const format::EventHeader& event) {
  const auto add_pointer = [&](std::uint64_t address) {
    return address < min_pointer || address >= max_pointer || pointers_.push_back({address, event.sequence});
  };
  if (event.header.kind == format::RecordKind::memset) return add_pointer(as<format::MemsetEvent>(event).destination);
  if (event.header.kind == format::RecordKind::copy) {
    return add_pointer(as<format::CopyEvent>(event).destination) && add_pointer(as<format::CopyEvent>(event).source);
  }
  if (event.header.kind != format::RecordKind::launch) return true;
  const auto& launch = as<format::LaunchEvent>(event);
  const std::span words(reinterpret_cast<const std::uint64_t*>(&launch + 1),
                        launch.parameter_size / sizeof(std::uint64_t));
  return std::ranges::all_of(words, add_pointer);
}

bool GraphReachability::has_pointer_into(const format::AllocationEvent& allocation, std::uint64_t free_sequence) const {
  for (const NodePointer* pointer = std::ranges::lower_bound(pointers_, allocation.address, {}, &NodePointer::address);
       pointer != pointers_.end() && pointer->address - allocation.address < allocation.block_size; ++pointer) {
    if (pointer->sequence > allocation.event.sequence && pointer->sequence < free_sequence) return true;
  }
  return false;
}

}  // namespace gpucore::recorder
