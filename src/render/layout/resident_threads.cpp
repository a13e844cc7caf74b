// The state of every resident thread: as groups, as a map of the GPU, and as a wait-for graph.
#include <algorithm>
#include <map>

#include "analysis/threads/user_frame.hpp"
#include "io/format.hpp"
#include "render/layout/kernel_text.hpp"
#include "render/layout/report_parts.hpp"
#include "render/layout/stack.hpp"

namespace gpucore {
namespace {

constexpr std::size_t max_screen_groups = 12;
constexpr std::size_t max_graph_nodes = 48;

// Several times the counts of any GPU. They bound the size of a corrupt dump's map.
constexpr std::uint32_t max_drawn_sms = 1024;
constexpr std::uint32_t max_drawn_slots = 256;

/// "96 threads of pipeline, waiting at a barrier at hang.cu:11"
std::string format_thread_group(const ThreadGroup& group, const Report& report) {
  const std::string& kernel = report.kernels.at(group.kernel).short_name;
  const Frame* frame = find_wait_frame(group);
  std::string location = frame != nullptr ? " at " + place_of(*frame) : "";
  if (frame != nullptr && !frame->line && frame->offset && frame->short_function == kernel)
    location = " at +" + hex(*frame->offset);
  const std::string owner = report.kernels.size() == 1 ? "" : " of " + (kernel.empty() ? "an unknown kernel" : kernel);
  return format_text("{}{}{}, {}{}", counted(group.threads, "thread"), owner,
                     group.is_bystander ? " (no fault in it)" : "", get_activity_text(group.activity), location);
}

StackListing layout_group_stacks(const Report& report, const LayoutOptions& options) {
  StackListing stacks;
  const std::size_t shown_count =
      options.detail == DetailLevel::screen ? std::min(report.groups.size(), max_screen_groups) : report.groups.size();
  for (const ThreadGroup& group : std::span(report.groups).first(shown_count)) {
    stacks.items.push_back({.text = format_thread_group(group, report),
                            .is_title = true,
                            .color_key = std::string(name_of(group.activity))});
    if (options.detail == DetailLevel::complete || (report.hang && group.frames.size() > 1))
      append_frames(stacks, group.frames, options.full_names);
  }
  std::uint64_t omitted_threads = 0;
  for (const ThreadGroup& group : std::span(report.groups).subspan(shown_count)) omitted_threads += group.threads;
  if (omitted_threads > 0) {
    const std::string note =
        format_text("{} at {} ('gpucore threads' lists them)", counted(omitted_threads, "more thread"),
                    counted(report.groups.size() - shown_count, "location"));
    stacks.items.push_back({.text = {note, TextStyle::faint}, .is_title = true});
  }
  return stacks;
}

SlotGroup make_slot_group(const ThreadGroup& group, std::uint32_t sm, const std::vector<std::uint32_t>& slots) {
  const Frame* frame = find_wait_frame(group);
  return {slots, std::string(name_of(group.activity)),
          format_text("SM {}: {} {}{}", sm, counted(slots.size(), "warp"), get_activity_text(group.activity),
                      frame != nullptr ? " at " + place_of(*frame) : "")};
}

WarpMap layout_warp_map(const Report& report, const DeviceSummary& device) {
  WarpMap map{.caption = format_text("Warp slots of each SM of device {}", device.id),
              .slots_per_sm = std::min(device.warps_per_sm, max_drawn_slots)};
  std::map<std::uint32_t, std::map<std::uint32_t, std::vector<std::uint32_t>>> slots;  // by SM, then by thread group
  std::map<Activity, std::uint64_t> warp_counts;
  for (std::uint32_t sm = 0; sm < std::min(device.sm_count, max_drawn_sms); ++sm) slots[sm];
  for (const WarpState& warp : device.warps) {
    ++warp_counts[report.groups.at(warp.group).activity];
    if (warp.sm >= max_drawn_sms || warp.warp >= max_drawn_slots) continue;
    slots[warp.sm][warp.group].push_back(warp.warp);
    map.slots_per_sm = std::max(map.slots_per_sm, warp.warp + 1);
  }
  for (const auto& [sm, groups] : slots) {
    SmCell& cell = map.items.emplace_back(SmCell{.sm = sm});
    cell.has_fault = std::ranges::any_of(report.faults, [&](const Fault& fault) {
      return fault.place.device == device.id && fault.place.sm == cell.sm;
    });
    for (const auto& [index, group_slots] : groups)
      cell.groups.push_back(make_slot_group(report.groups.at(index), sm, group_slots));
  }
  for (const auto& [activity, count] : warp_counts) {
    map.legend.push_back(
        {std::string(name_of(activity)), format_text("{}: {}", get_activity_text(activity), counted(count, "warp"))});
  }
  map.legend.push_back({"empty", "no warp in the dump"});
  return map;
}

std::string format_awaited_object(const Wait& wait) {
  switch (wait.kind) {
    case WaitKind::named_barrier: return wait.barrier_id ? format_text("barrier {}", *wait.barrier_id) : "a barrier";
    case WaitKind::mbarrier:
      return wait.shared_offset ? "the mbarrier at shared offset " + hex(*wait.shared_offset) : "an mbarrier";
    case WaitKind::cluster_barrier: return "the cluster barrier";
    case WaitKind::grid_barrier: return "the grid barrier";
    case WaitKind::warp_sync: return "a warp-level synchronization";
    case WaitKind::reconvergence: return "reconvergence";
    case WaitKind::register_allocation: return "a register allocation";
    case WaitKind::spin: return "a spin loop";
    case WaitKind::sleep: return "a sleep loop";
  }
  return {};
}

GraphNode layout_wait_node(const Wait& wait) {
  GraphNode node{.title = format_text("{} of block {}{}: {}", counted(wait.thread_count, "thread"), to_text(wait.block),
                                      wait.block_count > 1 ? format_text(" (and {} more)", wait.block_count - 1) : "",
                                      format_awaited_object(wait)),
                 .style = wait.is_in_cycle   ? TextStyle::error
                          : wait.is_dead_end ? TextStyle::warning
                                             : TextStyle::plain};
  std::vector<std::string> details;
  if (wait.is_in_cycle) details.emplace_back("in a cycle");
  if (wait.is_dead_end) details.emplace_back("no known thread can end it");
  if (wait.pending_arrivals) details.push_back(counted(*wait.pending_arrivals, "arrival") + " pending");
  if (wait.pending_bytes.value_or(0) > 0) details.push_back(counted(*wait.pending_bytes, "byte") + " pending");
  const ThreadGroup waiters = {.activity = wait.kind == WaitKind::spin ? Activity::spinning : Activity::at_barrier,
                               .frames = wait.frames};
  if (const Frame* frame = find_wait_frame(waiters)) details.push_back("at " + place_of(*frame));
  node.subtitle = join_strings(details, "; ");
  return node;
}

}  // namespace

DocumentSection layout_thread_groups(const Report& report, const LayoutOptions& options) {
  DocumentSection section{.heading = "Threads on the GPU, where they stopped",
                          .name = "the list of threads",
                          .priority = report.hang ? SectionPriority::backtrace : SectionPriority::threads};
  const auto has_faulted = [](const ThreadGroup& group) { return group.activity == Activity::faulted; };
  if (options.detail == DetailLevel::complete || !std::ranges::all_of(report.groups, has_faulted))
    section.blocks.emplace_back(layout_group_stacks(report, options));
  if (options.detail != DetailLevel::complete || !report.dump) return section;
  for (const DeviceSummary& device : report.dump->devices) section.blocks.emplace_back(layout_warp_map(report, device));
  return section;
}

Graph layout_wait_graph(const Hang& hang) {
  const std::size_t node_count = std::min(hang.waits.size(), max_graph_nodes);
  Graph graph{.caption = "An arrow points at the waiting threads whose code could end the wait."};
  if (node_count < hang.waits.size())
    graph.caption +=
        format_text(" Only {} of the {} waits are drawn; the JSON report has all.", node_count, hang.waits.size());
  for (const Wait& wait : std::span(hang.waits).first(node_count)) {
    GraphNode& node = graph.items.emplace_back(layout_wait_node(wait));
    std::ranges::copy_if(wait.waits_for, std::back_inserter(node.successors),
                         [&](std::size_t index) { return index < node_count; });
  }
  return graph;
}

}  // namespace gpucore
