// Explains a wait-for graph: the state of each awaited object, and the graph's dead ends or its cycle.
#pragma once

#include <vector>

#include "analysis/hang/wait_graph.hpp"

namespace gpucore {

/// Findings, in the order in which they are to be read.
std::vector<Diagnostic> explain_wait_graph(const AnalysisCache& cache, const WaitGraph& graph);

/// The next steps for the most specific cause in `graph`.
std::vector<Diagnostic> suggest_hang_steps(const Dump& dump, const WaitGraph& graph);

}  // namespace gpucore
