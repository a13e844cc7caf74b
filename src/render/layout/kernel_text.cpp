#include "render/layout/kernel_text.hpp"

#include "io/format.hpp"

namespace gpucore {

std::string format_launch_shape(const Kernel& kernel, bool full_names) {
  const std::string& name = full_names ? kernel.name : kernel.short_name;
  return format_text("{}<<<{}, {}>>>", name.empty() ? "(unknown)" : name,
                     kernel.grid_size.volume() != 0 ? to_text(kernel.grid_size) : "?", to_text(kernel.block_size));
}

std::string_view get_activity_text(Activity activity) {
  switch (activity) {
    case Activity::running: return "running";
    case Activity::faulted: return "flagged by the fault, and stopped";
    case Activity::spinning: return "spinning";
    case Activity::sleeping: return "sleeping in a loop";
    case Activity::at_barrier: return "waiting at a barrier";
    case Activity::at_mbarrier: return "waiting on an mbarrier";
    case Activity::at_cluster_barrier: return "waiting at a cluster barrier";
    case Activity::awaiting_reconvergence: return "waiting for other lanes";
    case Activity::at_warp_sync: return "waiting for the lanes of its mask";
    case Activity::awaiting_registers: return "waiting for registers";
  }
  return {};
}

std::string_view get_verdict_text(Verdict verdict) {
  switch (verdict) {
    case Verdict::guilty: return "faulting";
    case Verdict::candidate: return "candidate";
    case Verdict::innocent: return "valid";
    case Verdict::not_involved: return "not involved";
  }
  return {};
}

}  // namespace gpucore
