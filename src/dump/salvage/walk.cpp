#include "dump/salvage/walk.hpp"

#include "dump/limits.hpp"
#include "gpucore/error.hpp"
#include "io/format.hpp"

namespace gpucore {

std::uint32_t Walk::take(SectionType type, RowPlace parent, std::uint64_t size, std::uint64_t row_size) {
  if (found.sections.size() == dump_limits::indexed_sections) {
    throw Error(ErrorKind::too_large, format_text("it has more than the limit of {} tables", found.sections.size()));
  }
  found.sections.push_back({next_index_, type, parent.table, parent.row, 0, {at, size}, row_size});
  at += size;
  return next_index_++;
}

void Walk::take_lanes(std::uint32_t lane_table, std::uint32_t lanes, LanePacking packing, std::uint64_t size) {
  const std::uint32_t count = lanes * packing.sections_per_lane();
  found.lane_runs.push_back({lane_table, next_index_, count, packing});
  found.has_local_memory |= packing.local_memory != 0;
  next_index_ += count;
  at += size;
  ++warp_count;
}

Section& Walk::section(std::uint32_t index) {
  return *std::ranges::lower_bound(found.sections, index, {}, &Section::index);
}

}  // namespace gpucore
