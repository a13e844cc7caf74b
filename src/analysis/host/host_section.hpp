// Builds the part of a report that comes from the CPU core.
#pragma once

#include <string>
#include <vector>

#include "gpucore/dump.hpp"
#include "gpucore/report.hpp"
#include "host/process_image.hpp"

namespace gpucore {

/// Leaves the path and the text fields empty. `dump` is null unless it is proved to be of the same process.
HostReport read_host_section(const host::ProcessImage& image, const std::vector<Fault>& faults, const Dump* dump,
                             bool show_strings);

/// A notice for each of `paths` that matches none of `modules`: usually a program that was rebuilt after the crash.
std::vector<Diagnostic> check_executables(const std::vector<std::string>& paths,
                                          const std::vector<HostModule>& modules);

/// The headline and signature of a report that has a CPU core and no dump.
struct HostSummary {
  Diagnostic headline;
  std::string signature;
};

HostSummary summarize_host_section(const HostReport& section);

}  // namespace gpucore
