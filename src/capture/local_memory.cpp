#include "capture/local_memory.hpp"

#include <algorithm>

#include "dump/section_index.hpp"

namespace gpucore::capture {
namespace {

enum class WarpPriority { read_by_report, in_reported_block, faulting, other };

struct WarpLocalMemory {
  WarpPriority priority = WarpPriority::other;
  std::uint32_t lane_table = 0;
  std::uint64_t size = 0;
};

}  // namespace

bool is_faulting_warp(const Warp& warp) { return warp.error_pc || warp.at_breakpoint || warp.lanes_in_syscall != 0; }

std::set<std::uint32_t> select_pruned_lane_tables(const Dump& dump, const Report& report,
                                                  std::vector<std::uint64_t> read_offsets) {
  if (!dump.sections().has_local_memory()) return {};
  std::ranges::sort(read_offsets);
  std::set<Dim3> reported_blocks;
  for (const Fault& fault : report.faults) {
    if (fault.block) reported_blocks.insert(*fault.block);
  }
  for (const ThreadGroup& group : report.groups) reported_blocks.insert(group.first_block);

  std::vector<WarpLocalMemory> warps;
  for (const Warp* warp : dump.warps()) {
    const Section* lane_table = dump.sections().child(warp->table, warp->row, SectionType::lanes);
    if (lane_table == nullptr) continue;
    WarpLocalMemory& memory = warps.emplace_back(WarpLocalMemory{.lane_table = lane_table->index});
    if (is_faulting_warp(*warp)) memory.priority = WarpPriority::faulting;
    if (reported_blocks.contains(warp->block->index)) memory.priority = WarpPriority::in_reported_block;
    for (const Section& section : dump.sections().lane_sections(*lane_table)) {
      if (section.type != SectionType::local_memory) continue;
      memory.size += section.extent.size;
      const auto read = std::ranges::lower_bound(read_offsets, section.extent.offset);
      if (read != read_offsets.end() && *read - section.extent.offset < section.extent.size) {
        memory.priority = WarpPriority::read_by_report;
      }
    }
  }

  std::ranges::stable_sort(warps, {}, &WarpLocalMemory::priority);
  std::set<std::uint32_t> pruned;
  std::uint64_t total_size = 0;
  for (const WarpLocalMemory& warp : warps) {
    total_size += warp.size;
    if (total_size > local_memory_budget && warp.priority != WarpPriority::read_by_report)
      pruned.insert(warp.lane_table);
  }
  return pruned;
}

}  // namespace gpucore::capture
