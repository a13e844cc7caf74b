// What a dump's section table says, whether it was read or had to be worked out.
#pragma once

#include <algorithm>
#include <cstring>
#include <optional>
#include <string>
#include <vector>

#include "dump/coordinates.hpp"
#include "formats/dump_layouts.hpp"
#include "formats/dump_rows.hpp"
#include "gpucore/diagnostic.hpp"
#include "gpucore/gpu_state.hpp"

namespace gpucore {

using dump_format::SectionType;

/// The row of a table from which a section hangs.
struct RowPlace {
  std::uint32_t table = 0;
  std::uint32_t row = 0;
};

struct Section {
  std::uint32_t index = 0;
  SectionType type{};
  std::uint32_t parent = 0;      ///< The table that it hangs from, or 0.
  std::uint32_t parent_row = 0;  ///< The row of that table.
  Address address = 0;
  Extent extent;
  std::uint64_t row_size = 0;
};

/// The sizes, in bytes, of what follows a lane table for each of its lanes.
struct LanePacking {
  std::uint32_t local_memory = 0;
  std::uint32_t registers = 0;
  std::uint32_t predicates = 0;

  std::uint32_t sections_per_lane() const { return local_memory != 0 ? 4 : 3; }
  std::uint64_t size(const dump_format::LaneRow& lane) const {
    return local_memory + std::uint64_t{lane.call_depth} * sizeof(dump_format::BacktraceRow) + registers + predicates;
  }
};

/// Consecutive sections that all hang from one lane table.
struct LaneRun {
  std::uint32_t lane_table = 0;
  std::uint32_t first = 0;
  std::uint32_t count = 0;
  LanePacking packing;  ///< Only in a dump without a section table.
};

struct SectionList {
  std::vector<Section> sections;  ///< All but the lanes' own, in the order of the file.
  std::vector<LaneRun> lane_runs;
  std::string strings;
  bool has_local_memory = false;

  std::optional<std::uint64_t> table_offset;  ///< Unset if the sections were found by walking.
  std::optional<Truncation> truncation;
  std::vector<std::uint32_t> unplaced_block_tables;  ///< Those whose SM is not known, by ascending index.
  std::vector<Diagnostic> notices;
};

/// A row as any driver wrote it: what a shorter one lacks keeps its default, and what a longer one adds is dropped.
template <class Row>
Row to_row(Bytes bytes) {
  Row row{};
  std::memcpy(static_cast<void*>(&row), bytes.data(), std::min(bytes.size(), sizeof row));
  return row;
}

inline Dim3 to_dim3(dump_format::Triple triple) { return {triple.x, triple.y, triple.z}; }

/// Whether a grid whose row states `grid_size` can have a block at `index`.
inline bool is_possible_block_index(Dim3 index, Dim3 grid_size) {
  if (grid_size != Dim3{1, 1, 1}) return is_within(index, grid_size);
  constexpr std::uint32_t limit = dump_format::max_cooperative_blocks;
  return is_within(index, {limit, limit, limit}) && Dim3{index.x + 1, index.y + 1, index.z + 1}.volume() <= limit;
}

inline bool has_possible_shape(const dump_format::GridRow& grid) {
  constexpr auto most = dump_format::max_threads_per_block;
  const Dim3 block = to_dim3(grid.block_size);
  return is_within({}, to_dim3(grid.grid_size)) && is_within({}, block) &&
         std::max({block.x, block.y, block.z}) <= most && block.volume() <= most;
}

}  // namespace gpucore
