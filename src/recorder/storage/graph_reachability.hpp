// The mark phase of the retained region's garbage collection.
#pragma once

#include <span>

#include "recorder/storage/recording_file.hpp"
#include "recorder/support/containers.hpp"

namespace gpucore::recorder {

/// Returns the record that starts with `event`.
template <class Event>
const Event& as(const format::EventHeader& event) {
  return reinterpret_cast<const Event&>(event);
}

/// Returns the graph that `event` describes or adds a node to, or 0.
inline format::GraphId get_graph_id(const format::EventHeader& event) {
  switch (event.header.kind) {
    case format::RecordKind::launch: return as<format::LaunchEvent>(event).target.graph;
    case format::RecordKind::copy: return as<format::CopyEvent>(event).target.graph;
    case format::RecordKind::memset: return as<format::MemsetEvent>(event).target.graph;
    case format::RecordKind::allocation:
    case format::RecordKind::free: return as<format::AllocationEvent>(event).graph;
    case format::RecordKind::graph: return as<format::GraphEvent>(event).graph;
    default: return 0;
  }
}

/// Finds the records that describe the graphs that have not been destroyed, and the pointers in their nodes.
class GraphReachability {
 public:
  explicit GraphReachability(std::span<const std::byte> records) : records_(records) {}

  /// Must be called first. Returns false if memory is exhausted.
  [[nodiscard]] bool mark_live_graphs();

  /// Whether a marked node that was added after `allocation` and before `free_sequence` points into it.
  bool has_pointer_into(const format::AllocationEvent& allocation, std::uint64_t free_sequence) const;

  void mark(std::uint32_t position) { get_mark_word(position) |= get_mark_bit(position); }
  bool is_marked(std::uint32_t position) const { return (get_mark_word(position) & get_mark_bit(position)) != 0; }

 private:
  /// An event of a graph. Within a graph, the latest member with a given nonzero `key` replaces the earlier ones.
  struct Member {
    format::GraphId graph;
    std::uint32_t position;
    std::uint64_t key, sequence;
  };

  struct NodePointer {
    std::uint64_t address, sequence;
  };

  /// Marks the members that made up `graph` before `end_sequence`.
  void mark_graph(format::GraphId graph, std::uint64_t end_sequence, unsigned depth);
  bool add_node_pointers(const format::EventHeader& event);

  const format::EventHeader& get_event(std::uint32_t position) const {
    return *reinterpret_cast<const format::EventHeader*>(&records_[position]);
  }
  std::uint64_t& get_mark_word(std::uint32_t position) const {
    return marks_.begin()[position / format::record_alignment / 64];
  }
  static std::uint64_t get_mark_bit(std::uint32_t position) {
    return std::uint64_t{1} << (position / format::record_alignment % 64);
  }

  std::span<const std::byte> records_;
  Vector<std::uint64_t> marks_;
  Vector<Member> members_;        ///< By graph, key and descending sequence.
  Vector<NodePointer> pointers_;  ///< By address.
};

}  // namespace gpucore::recorder
