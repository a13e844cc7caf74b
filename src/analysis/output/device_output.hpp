// What the kernels printed last.
#pragma once

#include <string>
#include <vector>

#include "analysis/output/printf_buffer.hpp"

namespace gpucore {

/// What the driver would print for a record. A format that does not fit its arguments is given as it is.
std::string format_printf_record(const PrintfRecord& record);

/// The last lines of device printf, oldest first and without those of asserts. The buffer keeps lines that were
/// flushed like those that were not, so some may be in the job's log too.
std::vector<std::string> read_device_output(const Dump& dump);

}  // namespace gpucore
