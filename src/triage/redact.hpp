#pragma once

#include "triage/triage.hpp"

namespace gpucore::triage {

/// `result` without asserts' expressions, addresses and error messages, and with numbers such as "dump-1" and "host-2"
/// instead of paths, hosts and job ids. It keeps the names of kernels and source files, lines, ranks, times and GPUs.
Triage redact_triage(const Triage& result);

}  // namespace gpucore::triage
