// With those of launchers.hpp, the only environment variables that a report may show. They are whole names, never
// prefixes, so that a variable such as CUDA_REGISTRY_TOKEN stays out.
#pragma once

#include <array>
#include <string_view>

namespace gpucore::environment_names {

/// The first that is set wins.
inline constexpr auto host_names = std::to_array<std::string_view>({"SLURMD_NODENAME", "HOSTNAME"});

inline constexpr std::string_view launch_blocking = "CUDA_LAUNCH_BLOCKING";

inline constexpr std::string_view run_id = "GPUCORE_RUN";

/// CUDA_COREDUMP_FILE is left out: it can be a command line.
inline constexpr auto others = std::to_array<std::string_view>(
    {launch_blocking, run_id, "CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER", "CUDA_DEVICE_MAX_CONNECTIONS",
     "CUDA_MODULE_LOADING", "CUDA_FORCE_PTX_JIT", "CUDA_ENABLE_COREDUMP_ON_EXCEPTION",
     "CUDA_ENABLE_CPU_COREDUMP_ON_EXCEPTION", "CUDA_ENABLE_LIGHTWEIGHT_COREDUMP", "CUDA_ENABLE_USER_TRIGGERED_COREDUMP",
     "CUDA_COREDUMP_GENERATION_FLAGS", "PYTORCH_CUDA_ALLOC_CONF", "PYTORCH_NO_CUDA_MEMORY_CACHING", "LOCAL_RANK",
     "SLURM_LOCALID", "SLURM_ARRAY_JOB_ID", "SLURM_ARRAY_TASK_ID"});

}  // namespace gpucore::environment_names
