#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gpucore/dump.hpp"
#include "gpucore/report.hpp"

namespace gpucore {

/// Where to look for source files.
struct SourceOptions {
  struct PrefixMap {
    std::string from;  ///< As it was on the machine that built the program.
    std::string to;
  };

  std::vector<std::string> roots;
  std::vector<PrefixMap> prefix_maps;
};

struct AnalysisOptions {
  SourceOptions sources;

  /// Shows the variables of the thread that a ThreadSelector with these fields selects, instead of the faulting one's.
  std::optional<Dim3> block;
  std::optional<Dim3> thread;

  /// False leaves out source text and variables, which grouping many dumps does not need.
  bool details = true;
};

/// Crash::analyze() for an open dump with no CPU core. Corruption affects only the dependent parts of the report.
/// A thread that is not in the dump is a usage Error.
Report analyze(const Dump& dump, const AnalysisOptions& options = {});

}  // namespace gpucore
