// The wording for kernels and threads that the report and the queries share.
#pragma once

#include <string>

#include "gpucore/report.hpp"

namespace gpucore {

/// "scatter<<<(4,1,1), (64,1,1)>>>"
std::string format_launch_shape(const Kernel& kernel, bool full_names);

/// "waiting at a barrier"
std::string_view get_activity_text(Activity activity);

/// "faulting", "candidate", "valid" or "not involved"
std::string_view get_verdict_text(Verdict verdict);

}  // namespace gpucore
