// The modules that were loaded on the GPUs.
#pragma once

#include "analysis/analysis_cache.hpp"
#include "gpucore/queries.hpp"

namespace gpucore {

struct IndexedModule {
  std::size_t index = 0;  ///< Across all devices and contexts, from 0.
  const Device* device = nullptr;
  const Module* module = nullptr;
};

std::vector<IndexedModule> list_indexed_modules(const Dump& dump);

/// The module that contains the selected frame, by default the faulting one. Null if no thread is resident and
/// nothing faulted. Throws a usage Error if the request matches nothing.
const Module* find_selected_module(const AnalysisCache& cache, const ThreadSelector& selector);

struct ModuleSummary {
  IndexedModule id;
  bool is_selected = false;
  bool is_readable = false;  ///< If not, nothing below is known.

  std::uint32_t architecture = 0;
  std::optional<std::uint32_t> ptx_architecture;
  DebugLevel debug_level = DebugLevel::none;
  bool has_ptx = false;
  std::size_t kernel_count = 0;
  std::string kernel;  ///< The short name of one that is on the GPU, or else of the first.
  bool is_running = false;
  std::string advice;  ///< Set for a selected or running module that has no line table.
};

struct ModuleList {
  std::vector<ModuleSummary> modules;
};

ModuleList list_modules(const AnalysisCache& cache, const ThreadSelector& selector);

}  // namespace gpucore
