// A software bug faults on any host, while defective hardware makes unrelated kernels fault on one.
#pragma once

#include <vector>

#include "triage/triage.hpp"

namespace gpucore::triage {

/// The hosts and GPUs on which several kernels faulted that faulted nowhere else. Only a dump's first fault counts.
std::vector<HardwareHint> find_hardware_hints(const std::vector<DumpRecord>& dumps, const GroupSummaries& summaries);

}  // namespace gpucore::triage
