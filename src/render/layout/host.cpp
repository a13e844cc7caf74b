#include <algorithm>

#include "io/format.hpp"
#include "render/layout/report_parts.hpp"
#include "render/layout/stack.hpp"

namespace gpucore {
namespace {

constexpr std::size_t max_host_stacks = 8;
constexpr std::size_t max_host_summaries = 12;

/// Host threads with equal stacks.
struct HostThreadGroup {
  const HostThread* first = nullptr;
  std::size_t count = 0;
};

bool have_equal_stacks(const HostThread& one, const HostThread& other) {
  const auto is_same_location = [](const Frame& a, const Frame& b) {
    return a.pc == b.pc && a.line == b.line && a.file == b.file;
  };
  return one.took_signal == other.took_signal && std::ranges::equal(one.frames, other.frames, is_same_location) &&
         std::ranges::equal(one.python_frames, other.python_frames, is_same_location);
}

std::vector<HostThreadGroup> group_application_threads(const std::vector<HostThread>& threads) {
  std::vector<HostThreadGroup> groups;
  for (const HostThread& thread : threads) {
    if (thread.role == ThreadRole::driver) continue;
    auto group = std::ranges::find_if(
        groups, [&](const HostThreadGroup& known) { return have_equal_stacks(*known.first, thread); });
    if (group == groups.end()) group = groups.insert(group, {&thread});
    ++group->count;
  }
  return groups;
}

/// "Host thread 7045 was in cudaDeviceSynchronize"
std::string format_host_thread_title(const HostThreadGroup& group, const HostReport& host) {
  const HostThread& thread = *group.first;
  std::vector<std::string> events;
  if (const std::optional<CudaCall>& call = thread.cuda_call)
    events.push_back("was in " + (call->function.empty() ? "a CUDA call" : call->function));
  if (thread.took_signal && host.process) events.push_back("took " + host.process->signal_name);
  return format_text(
      "Host thread {}{}{}{}{}", thread.id, thread.role == ThreadRole::driver ? " of the CUDA driver" : "",
      events.empty() ? "" : " ", join_strings(events, " and "),
      group.count > 1 ? format_text(" (and {} with the same stack)", counted(group.count - 1, "other")) : "");
}

DocumentSection layout_host_thread(const HostThreadGroup& group, const HostReport& host, SectionPriority priority,
                                   bool full_names) {
  const HostThread& thread = *group.first;
  FieldList fields;
  if (thread.cuda_call && !thread.cuda_call->explanation.empty())
    fields.items.push_back({"Meaning", thread.cuda_call->explanation});
  StackListing stack;
  append_host_frames(stack, thread, host, full_names);
  return {format_host_thread_title(group, host),
          HeadingLevel::major,
          {std::move(fields), std::move(stack)},
          format_text("host thread {}", thread.id),
          priority};
}

/// " in pthread_cond_wait, through libc.so.6, libgomp.so.1"
std::string format_stack_summary(const HostThread& thread) {
  std::vector<std::string> modules;
  for (const Frame& frame : thread.frames) {
    if (!frame.module.empty() && std::ranges::find(modules, frame.module) == modules.end())
      modules.push_back(frame.module);
  }
  const auto named = std::ranges::find_if(thread.frames, [](const Frame& frame) { return !frame.function.empty(); });
  const Frame* frame = own_frame(thread);
  if (frame == nullptr && named != thread.frames.end()) frame = &*named;
  return format_text("{}{}, through {}", thread.role == ThreadRole::unknown ? " of unknown origin" : "",
                     frame != nullptr ? " in " + format_frame(*frame) : "",
                     modules.empty() ? "no known file" : join_strings(modules, ", "));
}

/// One line for each distinct summary of `groups`, and one for the driver's threads.
std::vector<RichText> summarise_host_threads(const std::vector<HostThreadGroup>& groups, const HostReport& host) {
  std::vector<std::pair<std::string, std::size_t>> thread_counts;  // by summary, in order of appearance
  std::size_t unlisted_count = 0;
  for (const HostThreadGroup& group : groups) {
    std::string summary = format_stack_summary(*group.first);
    const auto same = std::ranges::find_if(thread_counts, [&](const auto& entry) { return entry.first == summary; });
    if (same != thread_counts.end()) {
      same->second += group.count;
    } else if (thread_counts.size() < max_host_summaries) {
      thread_counts.emplace_back(std::move(summary), group.count);
    } else {
      unlisted_count += group.count;
    }
  }
  std::vector<RichText> lines;
  lines.reserve(thread_counts.size());
  for (const auto& [summary, count] : thread_counts) lines.emplace_back(counted(count, "thread") + summary);
  if (unlisted_count > 0)
    lines.emplace_back(counted(unlisted_count, "more thread") + " (--format json has every stack)");

  const std::size_t driver_count = std::ranges::count(host.threads, ThreadRole::driver, &HostThread::role);
  if (driver_count == 0) return lines;
  lines.emplace_back(counted(driver_count, "thread") + " of the CUDA driver");
  const auto signalled = std::ranges::find_if(host.threads, &HostThread::took_signal);
  if (signalled != host.threads.end() && signalled->role == ThreadRole::driver && host.process)
    lines.back().append(format_text(", of which {} took the {}", signalled->id, host.process->signal_name));
  return lines;
}

std::string format_process(const HostProcess& process) {
  std::string text = process.program;
  if (process.arguments) {
    for (const std::string& argument : *process.arguments)
      text += argument.empty() || argument.find(' ') != std::string::npos ? " '" + argument + "'" : " " + argument;
  } else if (process.argument_count > 0) {
    text += format_text(" ({} withheld; see --host-strings)", counted(*process.argument_count, "argument"));
  }
  return format_text("{}, pid {}, {}, {}", text, process.id, process.architecture,
                     process.signal != 0 ? "stopped by " + process.signal_name : "no signal");
}

std::string format_job_identity(const JobIdentity& job) {
  std::vector<std::string> parts;
  if (job.rank) parts.push_back(format_text("rank {}", *job.rank));
  if (!job.job_id.empty()) parts.push_back("job " + job.job_id);
  if (!job.host_name.empty()) parts.push_back("on " + job.host_name);
  return join_strings(parts, ", ");
}

std::string format_cuda_settings(const std::vector<EnvironmentVariable>& environment) {
  std::vector<std::string> settings;
  for (const auto& [name, value] : environment) {
    if (name.find("CUDA") != std::string::npos) settings.push_back(name + "=" + value);
  }
  return join_strings(settings, " ");
}

std::vector<RichText> list_missing_modules(const std::vector<HostModule>& modules) {
  std::vector<RichText> lines;
  for (const HostModule& module : modules) {
    if (module.status != ModuleStatus::missing && module.status != ModuleStatus::different) continue;
    lines.emplace_back(format_text("{} ({}{})", base_name(module.path),
                                   module.build_id.empty() ? "no build id in the core" : "build id " + module.build_id,
                                   module.status == ModuleStatus::different ? "; the copy here is another build" : ""));
  }
  if (!lines.empty()) lines.emplace_back("To name their frames, give --exe or --sysroot, or set DEBUGINFOD_URLS.");
  return lines;
}

void append_process_fields(FieldList& fields, const HostReport& host) {
  const auto append_if_set = [&](std::string label, std::string text) {
    if (!text.empty()) fields.items.push_back({std::move(label), std::move(text)});
  };
  if (host.process) {
    append_if_set("Process", format_process(*host.process));
    append_if_set("Job", format_job_identity(host.process->job));
    append_if_set("Settings", format_cuda_settings(host.process->environment));
  }
  if (host.python) append_if_set("Python", host.python->problem.empty() ? host.python->version : host.python->problem);
  append_if_set("CPU core", host.path);
  append_if_set("", host.problem);
  append_if_set("", host.pairing);
  fields.append_all("Missing", list_missing_modules(host.modules));
  for (const std::string& warning : host.warnings) append_if_set("Warning", warning);
}

}  // namespace

void append_host_sections(Document& document, const HostReport& host, SectionPriority priority,
                          const LayoutOptions& options) {
  std::size_t stack_count = 0;
  std::vector<HostThreadGroup> other_groups;
  for (const HostThreadGroup& group : group_application_threads(host.threads)) {
    const HostThread& thread = *group.first;
    const bool is_relevant =
        stack_count == 0 || thread.cuda_call || !thread.python_frames.empty() || own_frame(thread) != nullptr;
    if (thread.took_signal || (is_relevant && stack_count < max_host_stacks)) {
      document.sections.push_back(layout_host_thread(group, host, priority, options.full_names));
      ++stack_count;
    } else {
      other_groups.push_back(group);
    }
  }

  FieldList fields;
  StackListing other_stacks;
  if (options.detail == DetailLevel::complete) {
    for (const HostThread& thread : host.threads) {
      if (thread.role == ThreadRole::driver) other_groups.push_back({&thread, 1});
    }
    for (const HostThreadGroup& group : other_groups) {
      other_stacks.items.push_back({.text = format_host_thread_title(group, host), .is_title = true});
      append_host_frames(other_stacks, *group.first, host, options.full_names);
    }
  } else {
    fields.append_all("Others", summarise_host_threads(other_groups, host));
  }
  append_process_fields(fields, host);
  document.sections.push_back({"Host process",
                               HeadingLevel::minor,
                               {std::move(other_stacks), std::move(fields)},
                               "the host process",
                               priority});
}

}  // namespace gpucore
