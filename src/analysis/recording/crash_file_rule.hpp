// Finds the launches that can have raised a fault for which the driver wrote no dump.
#pragma once

#include "dump/capture_sections.hpp"
#include "trace/launch_match.hpp"

namespace gpucore {

/// The pending work that fits the assert's message and the faulting page, latest first.
std::vector<trace::Execution> match_crash_note(const trace::Recording& recording, const CrashNote& note);

}  // namespace gpucore
