#include "analysis/host/cuda_calls.hpp"

#include <algorithm>
#include <tuple>

#include "formats/environment_names.hpp"
#include "host/process.hpp"
#include "messages/catalog/host.hpp"

namespace gpucore {
namespace {

/// In descending order of relevance to a fault.
enum class CallKind { launch, blocking, unnamed, other };

bool is_api_name(std::string_view name) {
  const std::size_t prefix = name.starts_with("cuda") ? 4 : name.starts_with("cu") ? 2 : name.size();
  return prefix < name.size() && name[prefix] >= 'A' && name[prefix] <= 'Z';
}

/// The outermost, since the runtime's functions call the driver's.
std::string find_api_function(const std::vector<Frame>& frames) {
  const auto outermost = std::find_if(frames.rbegin(), frames.rend(), [](const Frame& frame) {
    return frame.is_library && is_api_name(frame.short_function);
  });
  return outermost != frames.rend() ? outermost->short_function.substr(0, outermost->short_function.find('<')) : "";
}

CallKind classify_call(std::string_view function) {
  const auto contains = [function](std::string_view part) { return function.find(part) != std::string_view::npos; };
  if (function.empty()) return CallKind::unnamed;
  if (contains("Launch") && !contains("HostFunc")) return CallKind::launch;
  return contains("Synchronize") || contains("Memcpy") || contains("Free") ? CallKind::blocking : CallKind::other;
}

bool was_launch_blocking(const Kernel& kernel, const Dump& dump, const HostProcess& process) {
  for (const Device& device : dump.devices()) {
    const auto grid = std::ranges::find(device.grids, kernel.grid_id, &Grid::id);
    if (device.id == kernel.device && grid != device.grids.end() && !grid->is_device_launch)
      return grid->launch_blocking;
  }
  return host::environment_value(process, environment_names::launch_blocking) == "1";
}

/// A blocking launch had not returned when its kernel faulted, so it is one of `launch_candidate_count` calls.
void relate_blocking_call(CudaCall& call, std::size_t launch_candidate_count) {
  const CallKind kind = classify_call(call.function);
  if (kind != CallKind::launch && kind != CallKind::unnamed) {
    call.relation = CallRelation::waiting;
    call.diagnostics = {messages::host_call_is_wait()};
  } else if (launch_candidate_count == 1) {
    call.relation = CallRelation::launch;
    call.diagnostics = {messages::host_call_is_launch()};
  } else {
    call.diagnostics = {messages::host_call_may_be_launch()};
  }
}

void relate_asynchronous_call(CudaCall& call, const Fault& fault) {
  call.relation = CallRelation::waiting;
  call.diagnostics = {classify_call(call.function) == CallKind::launch ? messages::host_call_may_be_later_launch()
                                                                       : messages::host_call_is_wait()};
  if (!fault.launch) call.diagnostics.push_back(messages::host_enable_launch_blocking());
}

void sort_threads(std::vector<HostThread>& threads, std::uint32_t main_thread) {
  std::ranges::sort(threads, {}, [main_thread](const HostThread& thread) {
    const CallKind kind = thread.cuda_call ? classify_call(thread.cuda_call->function) : CallKind::other;
    return std::tuple(thread.role, kind, !thread.took_signal, thread.python_frames.empty(), thread.id != main_thread,
                      thread.id);
  });
}

}  // namespace

void explain_cuda_calls(HostReport& section, const std::vector<Fault>& faults, const Dump* dump) {
  std::vector<CudaCall*> calls;
  for (HostThread& thread : section.threads) {
    if (thread.role == ThreadRole::cuda_caller)
      calls.push_back(&thread.cuda_call.emplace(CudaCall{find_api_function(thread.frames)}));
  }
  const auto count_calls = [&](CallKind kind) {
    return std::ranges::count_if(calls, [kind](const CudaCall* call) { return classify_call(call->function) == kind; });
  };
  for (CudaCall* call : calls) {
    if (dump == nullptr) {
      call->diagnostics = {messages::host_call_without_dump()};
    } else if (faults.empty()) {
      call->relation = CallRelation::waiting;
      call->diagnostics = {messages::host_call_without_fault()};
    } else if (was_launch_blocking(faults.front().kernel, *dump, *section.process)) {
      relate_blocking_call(*call, count_calls(CallKind::launch) + count_calls(CallKind::unnamed));
    } else {
      relate_asynchronous_call(*call, faults.front());
    }
  }
  sort_threads(section.threads, section.process->id);
}

}  // namespace gpucore
