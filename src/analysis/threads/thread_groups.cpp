#include "analysis/threads/thread_groups.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <numeric>
#include <set>

#include "io/format.hpp"

namespace gpucore {
namespace {

/// Equal for stacks that have the same source lines, even if their PCs differ.
std::string make_group_key(const ThreadGroup& group) {
  std::string key = format_text("{} {}", group.kernel, name_of(group.activity));
  for (const Frame& frame : group.frames) {
    key += frame.line ? format_text(" {} {}:{}", frame.short_function, frame.file, *frame.line)
                      : hex(frame.pc.value_or(0));
  }
  return key;
}

int get_activity_rank(Activity activity) {
  switch (activity) {
    case Activity::faulted: return 0;
    case Activity::spinning:
    case Activity::sleeping: return 1;
    case Activity::at_warp_sync:
    case Activity::awaiting_registers:
    case Activity::at_mbarrier: return 2;
    case Activity::at_barrier:
    case Activity::at_cluster_barrier: return 3;
    case Activity::running: return 4;
    case Activity::awaiting_reconvergence: break;
  }
  return 5;
}

ThreadGroups group_stops(const CodeMap& code, const ThreadIndex& thread_index) {
  const std::vector<const Grid*> grids = list_grids(code.dump());
  ThreadGroups result;
  std::map<std::string, std::uint32_t> indexes;
  for (const StopState& stop : thread_index.stops) {
    const WaitState& wait_state = result.stop_wait_states.emplace_back(compute_wait_state(code, stop));
    ThreadGroup group{.kernel = static_cast<std::size_t>(std::ranges::find(grids, stop.grid) - grids.begin()),
                      .activity = wait_state.activity,
                      .frames = symbolize_stack(GridCode(code, *stop.grid), wait_state.stack)};
    const auto [entry, is_new] = indexes.try_emplace(make_group_key(group), result.groups.size());
    result.stop_group_indexes.push_back(entry->second);
    if (!is_new) continue;
    result.groups.push_back(std::move(group));
    result.stacks.push_back(wait_state.stack);
  }
  return result;
}

void count_threads(ThreadGroups& result, const ThreadIndex& thread_index) {
  std::vector<const LaneSet*> first_sets(result.groups.size());
  std::vector<const Warp*> last_warps(result.groups.size());
  for (const LaneSet& set : thread_index.lane_sets) {
    const std::uint32_t index = result.get_group_index(set);
    ThreadGroup& group = result.groups[index];
    const Warp*& last = last_warps[index];
    group.threads += std::popcount(set.lanes);
    group.warps += last != set.warp ? 1 : 0;
    group.blocks += last == nullptr || last->block != set.warp->block ? 1 : 0;
    last = set.warp;
    if (first_sets[index] != nullptr && !is_ordered_before(set, *first_sets[index])) continue;
    first_sets[index] = &set;
    group.first_block = set.warp->block->index;
    group.first_thread = set.first_thread;
  }
}

void mark_bystanders(std::vector<ThreadGroup>& groups) {
  std::set<std::size_t> faulted;
  for (const ThreadGroup& group : groups) {
    if (group.activity == Activity::faulted) faulted.insert(group.kernel);
  }
  for (ThreadGroup& group : groups) group.is_bystander = !faulted.empty() && !faulted.contains(group.kernel);
}

ThreadGroups sort_groups(ThreadGroups unsorted) {
  std::vector<std::uint32_t> order(unsorted.groups.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::uint32_t index) {
    const ThreadGroup& group = unsorted.groups[index];
    return std::tuple(group.is_bystander, get_activity_rank(group.activity), ~group.threads, group.first_block,
                      group.first_thread);
  });
  ThreadGroups result{.stop_wait_states = std::move(unsorted.stop_wait_states)};
  std::vector<std::uint32_t> ranks(order.size());
  for (const std::uint32_t index : order) {
    ranks[index] = result.groups.size();
    result.groups.push_back(std::move(unsorted.groups[index]));
    result.stacks.push_back(std::move(unsorted.stacks[index]));
  }
  for (const std::uint32_t index : unsorted.stop_group_indexes) result.stop_group_indexes.push_back(ranks[index]);
  return result;
}

}  // namespace

std::vector<const Grid*> list_grids(const Dump& dump) {
  std::vector<const Grid*> grids;
  for (const Device& device : dump.devices()) {
    for (const Grid& grid : device.grids) grids.push_back(&grid);
  }
  return grids;
}

ThreadGroups group_threads(const CodeMap& code, const ThreadIndex& thread_index) {
  ThreadGroups result = group_stops(code, thread_index);
  count_threads(result, thread_index);
  mark_bystanders(result.groups);
  return sort_groups(std::move(result));
}

}  // namespace gpucore
