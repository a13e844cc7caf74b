// Saves the faults of processes that died before their capture had finished.
#pragma once

#include "jobs/run.hpp"

namespace gpucore::jobs {

/// For each recording that its process left behind: adds it to that process's dump, or else writes a crash file if it
/// holds an error. Call it once the job has ended.
void complete_interrupted_captures(const RunOptions& options);

}  // namespace gpucore::jobs
