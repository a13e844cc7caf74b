// The environment variables in which launchers and schedulers tell a process its place in a job.
//
// In each list the first that is set wins. Inner launchers come first: under `srun torchrun`, Slurm's rank is that of
// torchrun itself.
#pragma once

#include <array>
#include <string_view>

namespace gpucore::launchers {

struct RankVariables {
  std::string_view rank;
  std::string_view size;  ///< Empty if the launcher sets none.
};

inline constexpr std::array rank_variables = {
    RankVariables{"RANK", "WORLD_SIZE"},                            // torchrun, DeepSpeed
    RankVariables{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},  // Open MPI
    RankVariables{"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE"},    // MVAPICH
    RankVariables{"PMI_RANK", "PMI_SIZE"},                          // MPICH, Intel MPI
    RankVariables{"PALS_RANKID", ""},                               // HPE Cray PALS
    RankVariables{"FLUX_TASK_RANK", "FLUX_JOB_SIZE"},               // Flux
    RankVariables{"SLURM_PROCID",
                  "SLURM_STEP_NUM_TASKS"},  // SLURM_NTASKS is set for a batch script too, which has no peers
    RankVariables{"PMIX_RANK", ""},
};

inline constexpr std::string_view slurm_job_variable = "SLURM_JOB_ID";

/// The step counts as part of the job's id, since each step numbers its ranks from 0.
inline constexpr std::string_view slurm_step_variable = "SLURM_STEP_ID";

/// After Slurm's, in this order.
inline constexpr std::array<std::string_view, 5> job_variables = {"FLUX_JOB_ID", "PBS_JOBID", "LSB_JOBID",
                                                                  "TORCHELASTIC_RUN_ID", "PMIX_NAMESPACE"};

/// What torchrun sets TORCHELASTIC_RUN_ID to when it is given no id.
inline constexpr std::string_view unnamed_job = "none";

}  // namespace gpucore::launchers
