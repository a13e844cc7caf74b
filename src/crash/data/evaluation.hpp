// The implementation of Crash::evaluate_expressions().
#pragma once

#include "analysis/analysis_cache.hpp"
#include "gpucore/queries.hpp"

namespace gpucore {

Evaluation evaluate_expressions(const AnalysisCache& cache, const ThreadSelector& selector,
                                const EvaluationRequest& request);

}  // namespace gpucore
