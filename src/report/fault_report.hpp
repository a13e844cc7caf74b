// Builds a Fault from its site's diagnosis.
#pragma once

#include "analysis/threads/thread_view.hpp"
#include "gpucore/analyze.hpp"

namespace gpucore {

/// Without its arguments.
Kernel describe_kernel(const CodeMap& code, const Device& device, const Grid& grid);

/// The source around the user's frame. Empty if the frames have no lines.
std::optional<SourceExcerpt> read_source_excerpt(const GridCode& code, const CallStack& stack,
                                                 const std::vector<Frame>& frames, const SourceOptions& options);

Fault describe_fault(const Evidence& evidence, const FaultSite& site, const AnalysisOptions& options);

}  // namespace gpucore
