// Makes a dump that is small enough to attach to a ticket. docs/minimised-dump.md describes it.
#pragma once

#include <vector>

#include "gpucore/analyze.hpp"

namespace gpucore {

/// What a minimised dump holds of the program and its data.
struct RetainedData {
  std::uint64_t warps = 0;
  std::uint64_t cubins = 0;
  std::uint64_t functions = 0;  ///< Separately compiled ones whose code is kept.
  std::uint64_t cubin_bytes = 0;
  std::uint64_t argument_bytes = 0;
  std::uint64_t global_bytes = 0;  ///< With managed memory and constant banks.
  std::uint64_t shared_bytes = 0;
  std::uint64_t local_bytes = 0;
  bool has_recording = false;
};

struct MinimisedFile {
  std::vector<std::uint8_t> file;
  RetainedData retained;
};

/// Analyses the result before it returns it, and throws an Error rather than return one with another diagnosis.
MinimisedFile minimise(const Dump& dump, const AnalysisOptions& options);

/// Whether the reports agree in all but how many threads they count.
bool have_same_diagnosis(const Report& a, const Report& b);

}  // namespace gpucore
