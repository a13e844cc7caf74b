// The first line of a fault's report.
#pragma once

#include "gpucore/report.hpp"

namespace gpucore {

/// "invalid __global__ read of 16 bytes", or an assert's expression. Unset for other faults.
std::optional<Diagnostic> describe_operation(const Fault& fault);

/// From the causes, access, assertion, kernel, frames, launch and threads of `fault`.
Diagnostic make_fault_headline(const Fault& fault);

}  // namespace gpucore
