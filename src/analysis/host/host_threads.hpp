#pragma once

#include "gpucore/host_report.hpp"
#include "host/process_image.hpp"

namespace gpucore {

/// Sets `section.python`, and `section.threads` with their stacks and roles, in the order of the core.
void read_host_threads(const host::ProcessImage& image, bool show_strings, HostReport& section);

}  // namespace gpucore
