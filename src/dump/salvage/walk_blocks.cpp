// Two sizes are stated nowhere before their bytes: a block's shared memory, and a lane's local memory. Each is found
// by trying sizes until what should follow does.
#include "dump/salvage/row_tests.hpp"
#include "dump/salvage/sm_placement.hpp"
#include "dump/salvage/walk.hpp"

namespace gpucore {
namespace {

using namespace dump_format;

constexpr std::uint32_t word_size = 4;
constexpr std::uint32_t memory_step = 16;
constexpr std::size_t max_blocks_per_sm = 64;
constexpr std::size_t max_warps_per_block = max_threads_per_block / lanes_per_warp;

/// Searches are rare in a real dump, where one size serves for a whole grid.
constexpr std::uint64_t max_probes = 16 << 20;

class BlockWalker {
 public:
  BlockWalker(Walk& walk, const WalkedDevice& device)
      : walk_(walk),
        layout_(walk.layout),
        device_(device),
        // The section includes the register that is always zero.
        uniform_registers_size_((device.row.uniform_registers + device.row.uniform_registers % 2) * word_size),
        uniform_predicates_size_(device.row.uniform_predicates * word_size),
        barriers_size_(device.row.convergence_barriers * word_size) {}

  bool walk() {
    bool can_go_on = true;
    while (can_go_on && tables_.size() < device_.sms.size()) {
      const std::vector<BlockRow> blocks = block_rows();
      if (blocks.empty()) break;
      can_go_on = walk_table(blocks);
    }
    const std::vector<SmPlace> places = place_block_tables(faults_, device_.sms);
    for (std::size_t i = 0; i < tables_.size(); ++i) {
      walk_.section(tables_[i]).parent_row = places[i].row;
      if (!places[i].is_known) walk_.found.unplaced_block_tables.push_back(tables_[i]);
    }
    return can_go_on;
  }

 private:
  /// What precedes the first warp of a block.
  struct BlockStart {
    std::uint64_t shared_size = 0;
    std::vector<WarpRow> warps;
  };

  const GridRow* grid_of(const BlockRow& block) const {
    const auto found = std::ranges::find(device_.grids, block.grid_id, &GridRow::id);
    return found != device_.grids.end() ? &*found : nullptr;
  }

  std::vector<BlockRow> block_rows() const {
    const auto is_block = [&](const BlockRow& row, const std::vector<BlockRow>& earlier) {
      const GridRow* grid = grid_of(row);
      return grid != nullptr && row.unused == 0 &&
             is_possible_block_index(to_dim3(row.index), to_dim3(grid->grid_size)) &&
             std::ranges::none_of(earlier, [&](const BlockRow& other) {
               return other.grid_id == row.grid_id && to_dim3(other.index) == to_dim3(row.index);
             });
    };
    return walk_.rows_at<BlockRow>(walk_.at, layout_.block_row, max_blocks_per_sm, is_block);
  }

  /// Shared memory can start like a block's row, so the last of `blocks` may not be one.
  bool walk_table(std::vector<BlockRow> blocks) {
    while (!blocks.empty() && !block_start(walk_.at + blocks.size() * layout_.block_row, *grid_of(blocks.front()))) {
      blocks.pop_back();
    }
    if (blocks.empty()) return false;
    const std::uint32_t table =
        walk_.take(SectionType::blocks, {device_.sm_table, 0}, blocks.size() * layout_.block_row, layout_.block_row);
    tables_.push_back(table);
    faults_.emplace_back();
    for (std::uint32_t i = 0; i < blocks.size(); ++i) {
      const std::uint64_t warps_before = walk_.warp_count;
      if (walk_block({table, i}, *grid_of(blocks[i]))) continue;
      walk_.section(table).extent.size =
          (i + (walk_.warp_count > warps_before ? 1 : 0)) * std::uint64_t{layout_.block_row};
      return false;
    }
    return true;
  }

  bool walk_block(RowPlace block, const GridRow& grid) {
    const std::optional<BlockStart> start = block_start(walk_.at, grid);
    if (!start) return false;
    if (start->shared_size != 0) walk_.take(SectionType::shared_memory, block, start->shared_size);
    const std::uint32_t table =
        walk_.take(SectionType::warps, block, start->warps.size() * layout_.warp_row, layout_.warp_row);
    for (std::uint32_t i = 0; i < start->warps.size(); ++i) {
      if (walk_warp({table, i}, start->warps[i], grid)) continue;
      walk_.section(table).extent.size = i * std::uint64_t{layout_.warp_row};
      return false;
    }
    return true;
  }

  std::optional<BlockStart> block_start(std::uint64_t offset, const GridRow& grid) {
    std::vector<WarpRow> warps = warp_rows(offset, shared_size_, grid);
    for (std::uint64_t size = 0; warps.empty(); size += memory_step) {
      if (size > std::min(max_shared_size, walk_.left(offset)) || ++probes_ > max_probes) return std::nullopt;
      warps = warp_rows(offset, size, grid);
      if (!warps.empty()) shared_size_ = size;
    }
    return BlockStart{shared_size_, std::move(warps)};
  }

  /// The table of warps that follows this much shared memory, if one does.
  std::vector<WarpRow> warp_rows(std::uint64_t offset, std::uint64_t shared_size, const GridRow& grid) const {
    const auto is_warp = [&](const WarpRow& row, const std::vector<WarpRow>& earlier) {
      return looks_like_warp(row, device_.row) && std::ranges::count(earlier, row.id, &WarpRow::id) == 0 &&
             (shared_size == 0 || row.shared_size == absent || row.shared_size == shared_size);
    };
    offset += shared_size;
    std::vector<WarpRow> warps = walk_.rows_at<WarpRow>(offset, layout_.warp_row, max_warps_per_block, is_warp);
    while (!warps.empty() && lane_rows(offset + warps.size() * layout_.warp_row, warps.front(), grid).empty()) {
      warps.pop_back();
    }
    return warps;
  }

  std::uint64_t warp_state_size() const {
    return std::uint64_t{uniform_registers_size_} + uniform_predicates_size_ + barriers_size_;
  }

  /// The lanes of a warp whose own sections start at `offset`. None unless all of them are there.
  std::vector<LaneRow> lane_rows(std::uint64_t offset, const WarpRow& warp, const GridRow& grid) const {
    if (!are_predicates(offset + uniform_registers_size_, uniform_predicates_size_)) return {};
    LaneMask unseen = warp.valid_lanes;
    const auto is_lane = [&](const LaneRow& row, const auto& /*earlier*/) {
      if (!looks_like_lane(row, std::countr_zero(unseen), grid)) return false;
      unseen &= unseen - 1;
      return true;
    };
    std::vector<LaneRow> lanes =
        walk_.rows_at<LaneRow>(offset + warp_state_size(), layout_.lane_row, std::popcount(unseen), is_lane);
    if (unseen != 0) lanes.clear();
    return lanes;
  }

  /// Each is 0 or 1, and the eighth is the one that is always true.
  bool are_predicates(std::uint64_t offset, std::uint32_t size) const {
    using Words = std::array<std::uint32_t, 8>;
    if (size == 0) return true;
    const std::optional<Words> words = walk_.row_at<Words>(offset, size);
    return words && std::ranges::max(*words) <= 1 && (size < sizeof(Words) || words->back() == 1);
  }

  bool walk_warp(RowPlace place, const WarpRow& warp, const GridRow& grid) {
    const std::vector<LaneRow> lanes = lane_rows(walk_.at, warp, grid);
    const std::uint32_t register_count = warp.register_count != 0 ? warp.register_count : grid.register_count;
    if (lanes.empty() || register_count < walk_.unsaved_registers) return false;
    const std::uint64_t table_size = lanes.size() * layout_.lane_row;
    const std::optional<LanePacking> packing =
        find_packing(walk_.at + warp_state_size() + table_size, lanes, register_count - walk_.unsaved_registers);
    if (!packing) return false;

    for (const auto& [type, size] : {std::pair(SectionType::uniform_registers, uniform_registers_size_),
                                     std::pair(SectionType::uniform_predicates, uniform_predicates_size_),
                                     std::pair(SectionType::convergence_barriers, barriers_size_)}) {
      if (size != 0) walk_.take(type, place, size, word_size);
    }
    const std::uint32_t table = walk_.take(SectionType::lanes, place, table_size, layout_.lane_row);
    walk_.take_lanes(table, lanes.size(), *packing, packed_size(lanes, *packing));

    faults_.back().has_exception |= std::ranges::any_of(lanes, [](const LaneRow& lane) { return lane.exception != 0; });
    if (warp.has_error_pc != 0) faults_.back().error_pcs.push_back(warp.error_pc);
    return true;
  }

  static std::uint64_t packed_size(std::span<const LaneRow> lanes, LanePacking packing) {
    std::uint64_t size = 0;
    for (const LaneRow& lane : lanes) size += packing.size(lane);
    return size;
  }

  std::optional<LanePacking> find_packing(std::uint64_t offset, std::span<const LaneRow> lanes,
                                          std::uint32_t registers) {
    LanePacking packing = {local_size_.value_or(0), registers * word_size, device_.row.predicates_per_lane * word_size};
    if (local_size_ && fits(offset, lanes, packing)) return packing;
    const std::uint64_t limit = std::min(max_local_size, walk_.left(offset) / lanes.size());
    for (packing.local_memory = 0; packing.local_memory <= limit && ++probes_ <= max_probes;
         packing.local_memory += memory_step) {
      // One lane's predicates are too little to go by: an array on its stack could look the same.
      if (fits(offset, lanes, packing) && (lanes.size() > 1 || has_stack_pointer(offset, lanes.front(), packing))) {
        local_size_ = packing.local_memory;
        return packing;
      }
    }
    return std::nullopt;
  }

  bool fits(std::uint64_t offset, std::span<const LaneRow> lanes, LanePacking packing) const {
    for (const LaneRow& lane : lanes) {
      if (lane.call_depth != 0) {
        const std::uint32_t level = lane.call_depth - 1;
        const auto outermost = walk_.row_at<BacktraceRow>(offset + packing.local_memory + level * sizeof(BacktraceRow));
        if (!outermost || outermost->level != level) return false;
      }
      offset += packing.size(lane);
      if (!are_predicates(offset - packing.predicates, packing.predicates)) return false;
    }
    return true;
  }

  bool has_stack_pointer(std::uint64_t offset, const LaneRow& lane, LanePacking packing) const {
    const std::uint64_t registers = offset + packing.size(lane) - packing.predicates - packing.registers;
    const std::optional<std::uint32_t> r1 = walk_.row_at<std::uint32_t>(registers + word_size);
    return r1 && *r1 <= local_memory_top && *r1 >= local_memory_top - max_local_size;
  }

  Walk& walk_;
  const Layout& layout_;
  const WalkedDevice& device_;
  std::uint32_t uniform_registers_size_;
  std::uint32_t uniform_predicates_size_;
  std::uint32_t barriers_size_;

  std::vector<std::uint32_t> tables_;
  std::vector<BlockTableFaults> faults_;  // of each of the tables

  // The sizes that fitted last, which are tried first.
  std::uint64_t shared_size_ = 0;
  std::optional<std::uint32_t> local_size_;
  std::uint64_t probes_ = 0;
};

}  // namespace

bool walk_blocks(Walk& walk, const WalkedDevice& device) { return BlockWalker(walk, device).walk(); }

}  // namespace gpucore
