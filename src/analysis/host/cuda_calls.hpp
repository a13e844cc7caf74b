#pragma once

#include "gpucore/dump.hpp"
#include "gpucore/report.hpp"

namespace gpucore {

/// Determines for each thread in a CUDA call whether that call launched the first of `faults`, and sorts the threads by
/// relevance. `dump` is null unless it is proved to be of the same process.
void explain_cuda_calls(HostReport& section, const std::vector<Fault>& faults, const Dump* dump);

}  // namespace gpucore
