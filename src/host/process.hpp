// What a process was started as: its program, arguments and environment.
#pragma once

#include "gpucore/host_report.hpp"
#include "host/core.hpp"

namespace gpucore::host {

/// Of the environment, only the allow-list leaves this function. It reads a few pages of the core.
HostProcess describe_process(const Core& core, bool with_arguments = false);

/// Such as "SIGSEGV".
std::string format_signal_name(int signal);

/// Empty if the variable is unset, or not on the allow-list.
std::string environment_value(const HostProcess& process, std::string_view name);

}  // namespace gpucore::host
