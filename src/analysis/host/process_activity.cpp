#include "analysis/host/process_activity.hpp"

#include <algorithm>

#include "formats/communication_names.hpp"
#include "io/text.hpp"
#include "symbols/names/name_syntax.hpp"

namespace gpucore {
namespace {

bool is_collective_group(const Report& report, const ThreadGroup& group) {
  const std::string& name = report.kernels.at(group.kernel).short_name;
  return name.starts_with(communication_names::nccl_prefix) ||
         contains_any(name, communication_names::collective_kernels);
}

bool is_autograd_thread(const HostThread& thread) {
  return std::ranges::any_of(thread.frames, [](const Frame& frame) {
    return frame.function.starts_with(communication_names::autograd_thread_function);
  });
}

}  // namespace

const ThreadGroup* find_deciding_group(const Report& report) {
  if (report.groups.empty()) return nullptr;
  const auto group = std::ranges::find_if_not(
      report.groups, [&](const ThreadGroup& candidate) { return is_collective_group(report, candidate); });
  return group != report.groups.end() ? &*group : &report.groups.front();
}

const HostThread* find_primary_thread(const HostReport& host, std::uint32_t launching_thread_id) {
  if (!host.process) return nullptr;
  auto thread = std::ranges::find(host.threads, launching_thread_id, &HostThread::id);
  if (thread == host.threads.end() || own_frame(*thread) == nullptr)
    thread = std::ranges::find(host.threads, host.process->id, &HostThread::id);
  return thread != host.threads.end() ? &*thread : nullptr;
}

const Frame* find_host_frame(const HostThread& thread) {
  if (const Frame* frame = own_frame(thread)) return frame;
  if (!thread.python_frames.empty()) return &thread.python_frames.front();
  const auto named = std::ranges::find_if(thread.frames, [](const Frame& frame) { return !frame.function.empty(); });
  return named != thread.frames.end() ? &*named : nullptr;
}

bool is_in_host_collective(const HostThread& thread) {
  std::span<const Frame> frames = thread.frames;
  if (!thread.python_frames.empty()) {
    const std::string& file = thread.python_frames.front().file;
    if (std::ranges::any_of(communication_names::python_files, [&](auto suffix) { return file.ends_with(suffix); }))
      return true;
    frames = frames.first(std::min(frames.size(), thread.python_depths.at(0)));
  }
  return std::ranges::any_of(frames, [](const Frame& frame) {
    return starts_with_any(frame.function, communication_names::host_functions) ||
           starts_with_any(frame.module, communication_names::host_modules);
  });
}

ProcessActivity classify_process(const Report& report, const HostThread* thread) {
  if (!report.hang) return ProcessActivity::unknown;
  if (const ThreadGroup* group = find_deciding_group(report))
    return is_collective_group(report, *group) ? ProcessActivity::collective_kernel : ProcessActivity::kernel;
  if (thread == nullptr) return ProcessActivity::unknown;
  const auto waits_for_peers = [thread](const HostThread& candidate) {
    return (&candidate == thread || is_autograd_thread(candidate)) && is_in_host_collective(candidate);
  };
  if (std::ranges::any_of(report.host->threads, waits_for_peers)) return ProcessActivity::host_collective;
  return thread->role == ThreadRole::cuda_caller ? ProcessActivity::unknown : ProcessActivity::host_code;
}

}  // namespace gpucore
