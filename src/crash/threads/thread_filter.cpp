#include "crash/threads/thread_filter.hpp"

#include <algorithm>
#include <set>

#include "crash/threads/ranges.hpp"
#include "dump/coordinates.hpp"
#include "gpucore/error.hpp"
#include "io/format.hpp"
#include "report/fault_report.hpp"

namespace gpucore {
namespace {

constexpr std::size_t max_listed_kernels = 8;

/// Applies the conditions in sequence, so that an error can list the values that the earlier ones allow.
class WarpFilter {
 public:
  explicit WarpFilter(const AnalysisCache& cache) : cache_(cache) {
    for (const Warp* warp : cache.get_dump().warps()) {
      if (warp->valid_lanes != 0) warps_.push_back({warp, warp->valid_lanes});
    }
  }

  std::vector<WarpLanes> take_warps() { return std::move(warps_); }

  void filter_by_id(std::string_view condition, std::uint64_t requested, std::uint32_t (*get_id)(const Warp&)) {
    apply_filter(
        format_text("{} {}", condition, requested),
        [&](const WarpLanes& each) { return get_id(*each.warp) == requested ? each.lanes : 0; },
        [&] {
          std::vector<std::int64_t> numbers;
          numbers.reserve(warps_.size());
          for (const WarpLanes& each : warps_) numbers.push_back(get_id(*each.warp));
          return format_ranges(make_ranges(numbers));
        });
  }

  void filter_by_lane(std::uint64_t requested) {
    apply_filter(
        format_text("lane {}", requested),
        [&](const WarpLanes& each) { return requested < lanes_per_warp ? each.lanes & LaneMask{1} << requested : 0; },
        [&] {
          LaneMask lanes = 0;
          for (const WarpLanes& each : warps_) lanes |= each.lanes;
          return format_ranges(make_ranges(lanes));
        });
  }

  void filter_by_block(Dim3 requested) {
    apply_filter(
        "block " + to_text(requested),
        [&](const WarpLanes& each) { return each.warp->block->index == requested ? each.lanes : 0; },
        [&] {
          std::vector<Dim3> blocks;
          blocks.reserve(warps_.size());
          for (const WarpLanes& each : warps_) blocks.push_back(each.warp->block->index);
          return format_coordinates(std::move(blocks), requested, &Grid::grid_size, "the grid");
        });
  }

  void filter_by_thread(Dim3 requested) {
    apply_filter(
        "thread " + to_text(requested), [&](const WarpLanes& each) { return find_thread_lane(*each.warp, requested); },
        [&] {
          std::vector<Dim3> threads;
          for (const WarpLanes& each : warps_) {
            for (const Lane& lane : cache_.get_dump().lanes(*each.warp)) threads.push_back(lane.thread_index);
          }
          return format_coordinates(std::move(threads), requested, &Grid::block_size, "the block");
        });
  }

  /// An id or an exact name takes precedence over a substring, so that "scan" does not match "scan_tail".
  void filter_by_kernel(const std::string& requested) {
    std::set<const Grid*> grids;
    std::set<const Grid*> exact;
    std::set<const Grid*> partial;
    std::vector<std::string> names;
    const bool is_id = requested.find_first_not_of("-0123456789") == std::string::npos;
    for (const WarpLanes& each : warps_) {
      const Block& block = *each.warp->block;
      if (!grids.insert(block.grid).second) continue;
      const Kernel kernel = describe_kernel(cache_.get_code_map(), *block.sm->device, *block.grid);
      if (requested == std::to_string(kernel.grid_id) || requested == kernel.short_name ||
          requested == kernel.mangled_name) {
        exact.insert(block.grid);
      }
      if (!is_id && kernel.name.find(requested) != std::string::npos) partial.insert(block.grid);
      if (names.size() < max_listed_kernels)
        names.push_back(format_text("{} (grid {})", kernel.short_name, kernel.grid_id));
    }
    if (grids.size() > names.size()) names.push_back(format_text("{} more", grids.size() - names.size()));
    const std::set<const Grid*>& chosen = exact.empty() ? partial : exact;
    apply_filter(
        format_text("kernel '{}'", requested),
        [&](const WarpLanes& each) { return chosen.contains(each.warp->block->grid) ? each.lanes : 0; },
        [&] { return listed(names); });
  }

 private:
  template <class GetMatchingLanes, class FormatAvailable>
  void apply_filter(const std::string& condition, GetMatchingLanes get_matching_lanes,
                    FormatAvailable format_available) {
    std::vector<WarpLanes> kept;
    for (const WarpLanes& each : warps_) {
      if (const LaneMask lanes = get_matching_lanes(each)) kept.push_back({each.warp, lanes});
    }
    if (kept.empty()) {
      throw Error(ErrorKind::usage, format_text("{} matches nothing; {}the dump has {}", condition,
                                                applied_.empty() ? "" : "with " + listed(applied_) + ", ",
                                                warps_.empty() ? "no threads" : format_available()));
    }
    warps_ = std::move(kept);
    applied_.push_back(condition);
  }

  LaneMask find_thread_lane(const Warp& warp, Dim3 thread) const {
    for (const Lane& lane : cache_.get_dump().lanes(warp)) {
      if (lane.thread_index == thread) return LaneMask{1} << lane.id;
    }
    return 0;
  }

  std::string format_coordinates(std::vector<Dim3> present, Dim3 requested, Dim3 Grid::* size,
                                 std::string_view container) const {
    const auto get_size = [&](const WarpLanes& each) { return each.warp->block->grid->*size; };
    const bool exists = std::ranges::any_of(warps_, [&](const WarpLanes& each) {
      return get_size(each).volume() == 0 || is_within(requested, get_size(each));
    });
    return format_text("{} ({})", format_ranges(make_ranges(std::move(present), get_size(warps_.front()))),
                       exists ? "the others had exited or not started"
                              : format_text("the size of {} is {}", container, to_text(get_size(warps_.front()))));
  }

  const AnalysisCache& cache_;
  std::vector<WarpLanes> warps_;
  std::vector<std::string> applied_;
};

}  // namespace

std::vector<WarpLanes> filter_warps(const AnalysisCache& cache, const ThreadSelector& selector) {
  WarpFilter filter(cache);
  if (selector.device) {
    filter.filter_by_id("device", *selector.device, [](const Warp& warp) { return warp.block->sm->device->id; });
  }
  if (selector.kernel) filter.filter_by_kernel(*selector.kernel);
  if (selector.sm) filter.filter_by_id("sm", *selector.sm, [](const Warp& warp) { return warp.block->sm->id; });
  if (selector.block) filter.filter_by_block(*selector.block);
  if (selector.warp) filter.filter_by_id("warp", *selector.warp, [](const Warp& warp) { return warp.id; });
  if (selector.thread) filter.filter_by_thread(*selector.thread);
  if (selector.lane) filter.filter_by_lane(*selector.lane);
  return filter.take_warps();
}

}  // namespace gpucore
