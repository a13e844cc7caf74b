// The implementation of Crash::read_registers().
#pragma once

#include <span>
#include <string>

#include "analysis/analysis_cache.hpp"
#include "gpucore/queries.hpp"

namespace gpucore {

RegisterTable read_registers(const AnalysisCache& cache, const ThreadSelector& selector,
                             std::span<const std::string> names);

}  // namespace gpucore
