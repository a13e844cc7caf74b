#include "analysis/recording/launch_description.hpp"

#include <algorithm>
#include <set>

#include "io/byte_reader.hpp"
#include "io/checksum.hpp"
#include "io/format.hpp"
#include "trace/allocations.hpp"
#include "trace/stacks.hpp"

namespace gpucore {
namespace {

using trace::Lifetime;
using trace::Recording;

/// A multi-tensor kernel has hundreds of pointers, and each label holds two stacks.
constexpr std::size_t max_labelled_pointers = 32;
constexpr std::size_t max_forward_stacks = 8;

/// Of distinct argument lists. Each needs a search of the allocation history for every pointer.
constexpr std::size_t max_compared_launches = 64;

/// The event whose line the user should read. A library that captures and replays a graph within one call, as XLA and
/// torch.compile do, hides the capture, so the line is that of the replay.
const trace::EventHeader& get_launching_event(const Recording& recording, const trace::Execution& execution) {
  if (execution.last_replay == nullptr) return execution.work->event;
  const RecordedStack capture = trace::resolve_stack(recording, execution.work->event);
  const bool is_hidden =
      capture.user_frame &&
      trace::is_same_call_site(capture, trace::resolve_stack(recording, execution.first_replay->event));
  return is_hidden ? execution.last_replay->event : execution.work->event;
}

/// One stack for each call site, cut to the frames that all its launches share.
std::vector<RecordedStack> collect_call_sites(const Recording& recording,
                                              std::span<const trace::Execution> executions) {
  std::vector<RecordedStack> sites;
  std::set<std::array<trace::DefinitionId, 4>> seen;
  for (const trace::Execution& execution : executions) {
    const trace::EventHeader& event = execution.work->event;
    const trace::EventHeader& run = execution.last_replay != nullptr ? execution.last_replay->event : event;
    if (!seen.insert({event.python_stack, event.native_stack, run.python_stack, run.native_stack}).second) continue;
    trace::mark_execution_used(recording, execution);
    RecordedStack stack = trace::resolve_stack(recording, get_launching_event(recording, execution));
    const auto site =
        std::ranges::find_if(sites, [&](const RecordedStack& other) { return trace::is_same_call_site(other, stack); });
    if (site != sites.end()) {
      trace::keep_common_frames(*site, stack);
    } else {
      sites.push_back(std::move(stack));
    }
  }
  return sites;
}

/// A pool region is one buffer if that starts with it, and only the allocating line and `execution`'s were given it.
/// An imported region is another process's, so its only line here is the one that opened it.
bool holds_one_buffer(const Recording& recording, const Lifetime& region, Address pointer,
                      const trace::Execution& execution) {
  if (pointer != region.address) return false;
  if (region.kind == recording_format::AllocationKind::imported) return true;
  const RecordedStack allocation = trace::resolve_stack(recording, region.allocated);
  const RecordedStack launch = trace::resolve_stack(recording, execution.work->event);
  std::set<trace::DefinitionId> checked_stacks;
  bool is_used_by_allocating_line = false;
  for (const trace::Work& work : recording.get_work()) {
    if (work.event.sequence < region.allocated.sequence || work.event.sequence > execution.get_argument_sequence() ||
        !trace::is_given_range(work, pointer, 1) || !checked_stacks.insert(work.event.python_stack).second) {
      continue;
    }
    const RecordedStack use = trace::resolve_stack(recording, work.event);
    if (trace::is_same_call_site(use, allocation)) {
      is_used_by_allocating_line = true;
    } else if (!trace::is_same_call_site(use, launch)) {
      return false;
    }
  }
  return allocation.user_frame && is_used_by_allocating_line && recording.starts_with_process();
}

RecordedPointer locate_in_arguments(const trace::FunctionInfo& function, const trace::PointerWord& word) {
  for (std::uint32_t index = 0; index < function.parameters.size(); ++index) {
    const auto [offset, size] = function.parameters[index];
    if (word.offset - offset < size) return {index, word.offset - offset, word.value};
  }
  return {std::nullopt, word.offset, word.value};
}

void add_pointer_arguments(const Recording& recording, const trace::Execution& latest, const trace::Execution& earliest,
                           Launch& launch) {
  const trace::FunctionInfo function = recording.get_definitions().read_function(latest.work->function);
  for (const trace::PointerWord& word : trace::list_pointer_words(*latest.work)) {
    if (launch.pointer_arguments.size() == max_labelled_pointers) break;
    const Lifetime* buffer = find_argument_buffer(recording, word.value, latest);
    const Lifetime* earlier = &latest == &earliest ? buffer : find_argument_buffer(recording, word.value, earliest);
    if (buffer == nullptr || earlier == nullptr) continue;
    RecordedPointer pointer = locate_in_arguments(function, word);

    // The unused bytes of a struct hold stale pointers from the host's stack.
    const bool is_whole_argument = pointer.index && function.parameters[*pointer.index].size == sizeof(Address);
    if (!is_whole_argument && !buffer->is_live_at(latest.get_argument_sequence())) continue;

    const bool is_freed = is_freed_before(recording, *buffer, latest);
    pointer.allocation = trace::describe_lifetime(recording, *buffer, is_freed ? latest.get_run_sequence() : 0);
    if (!trace::is_same_call_site(pointer.allocation.allocated_at, trace::resolve_stack(recording, earlier->allocated)))
      continue;
    launch.pointer_arguments.push_back(std::move(pointer));
  }
}

/// The calls of the forward pass that allocated the buffers of a backward kernel.
std::vector<RecordedStack> list_forward_stacks(const Recording& recording, const trace::Execution& execution,
                                               const RecordedStack& launch_stack) {
  std::vector<RecordedStack> stacks;
  std::size_t pointer_count = 0;
  for (const trace::PointerWord& word : trace::list_pointer_words(*execution.work)) {
    const Lifetime* buffer = find_argument_buffer(recording, word.value, execution);
    if (buffer == nullptr || !buffer->is_live_at(execution.get_argument_sequence())) continue;
    if (++pointer_count > max_labelled_pointers || stacks.size() == max_forward_stacks) break;
    if (buffer->allocated.thread_id == execution.work->event.thread_id) continue;
    RecordedStack stack = trace::resolve_stack(recording, buffer->allocated);
    const auto is_same_site = [&](const RecordedStack& other) { return trace::is_same_call_site(other, stack); };
    if (stack.user_frame && !is_same_site(launch_stack) && std::ranges::none_of(stacks, is_same_site))
      stacks.push_back(std::move(stack));
  }
  return stacks;
}

/// Those that hold whichever execution faulted. Each step of a training loop can have other addresses.
std::vector<RecordedStack> list_common_forward_stacks(const Recording& recording,
                                                      std::span<const trace::Execution> executions,
                                                      const RecordedStack& launch_stack) {
  std::vector<RecordedStack> common = list_forward_stacks(recording, executions.front(), launch_stack);
  std::set<std::string_view> seen{as_text(executions.front().work->parameters)};
  for (const trace::Execution& execution : executions.subspan(1)) {
    if (!seen.insert(as_text(execution.work->parameters)).second && &execution != &executions.back()) continue;
    if (common.empty() || seen.size() > max_compared_launches) return {};
    trace::mark_execution_used(recording, execution);
    const std::vector<RecordedStack> stacks = list_forward_stacks(recording, execution, launch_stack);
    std::erase_if(common, [&](const RecordedStack& stack) {
      return std::ranges::none_of(stacks, [&](const auto& other) { return trace::is_same_call_site(other, stack); });
    });
  }
  return common;
}

/// The checksum of the line's text separates the launches of one function, and survives edits to other lines.
std::string make_site_key(const Launch& launch) {
  if (!launch.stack.user_frame) return launch.autograd_node;
  const Frame& frame = *launch.stack.user_frame;
  std::string key = format_text("{}:{}", frame.file.empty() ? std::string_view(frame.module) : base_name(frame.file),
                                frame.short_function);
  if (!launch.autograd_node.empty()) key += ":" + launch.autograd_node;
  std::string text = launch.stack.source_text;
  std::erase_if(text, [](char character) { return character == ' ' || character == '\t'; });
  return text.empty() ? key : key + " " + format_checksum(text);
}

}  // namespace

SourceLocation locate_call(const RecordedStack& stack) {
  if (!stack.user_frame) return {};
  const Frame& frame = *stack.user_frame;
  return {.file = frame.file, .line = frame.line, .function = frame.short_function, .offset = frame.offset};
}

std::size_t count_call_sites(const Recording& recording, std::span<const trace::Execution> executions) {
  return collect_call_sites(recording, executions).size();
}

bool is_freed_before(const Recording& recording, const Lifetime& lifetime, const trace::Execution& execution) {
  if (!lifetime.freed || lifetime.freed->sequence > execution.get_run_sequence()) return false;
  return execution.instantiation == nullptr || !lifetime.is_live_at(execution.get_argument_sequence()) ||
         lifetime.freed->sequence > execution.instantiation->event.sequence ||
         trace::find_mapping(recording, lifetime.address, execution.get_run_sequence()) == nullptr;
}

const Lifetime* find_argument_buffer(const Recording& recording, Address pointer, const trace::Execution& execution) {
  const Lifetime* owner = trace::find_owner(recording, pointer, execution.get_argument_sequence());
  if (owner == nullptr || !trace::is_pool_region(recording, *owner)) return owner;
  return holds_one_buffer(recording, *owner, pointer, execution) ? owner : nullptr;
}

Launch describe_launch(const Recording& recording, std::span<const trace::Execution> executions) {
  std::vector<RecordedStack> sites = collect_call_sites(recording, executions);
  if (sites.size() > 1) return {.candidates = std::move(sites)};

  const trace::Execution& latest = executions.front();
  trace::mark_execution_used(recording, executions.back());
  Launch launch{.stack = std::move(sites.front())};
  launch.autograd_node = trace::find_autograd_node(launch.stack);
  if (!launch.autograd_node.empty())
    launch.forward_stacks = list_common_forward_stacks(recording, executions, launch.stack);
  launch.site_key = make_site_key(launch);
  if (executions.back().work->nvtx_ranges == latest.work->nvtx_ranges) {
    for (const char character : latest.work->nvtx_ranges)
      launch.nvtx_range += character == '\n' ? " > " : std::string(1, character);
  }
  if (latest.last_replay != nullptr)
    launch.graph = {latest.last_replay->replay_count, trace::resolve_stack(recording, latest.last_replay->event)};
  const auto has_same_parameters = [&](const trace::Execution& other) {
    return std::ranges::equal(latest.work->parameters, other.work->parameters);
  };
  if (latest.work->is_launch() && std::ranges::all_of(executions, has_same_parameters))
    add_pointer_arguments(recording, latest, executions.back(), launch);
  return launch;
}

}  // namespace gpucore
