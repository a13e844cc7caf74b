#include "analysis/rules/fault_diagnosis.hpp"

#include "analysis/rules/rules.hpp"

namespace gpucore {

FaultDiagnosis diagnose_fault(const Evidence& evidence, const FaultSite& site) {
  const FaultContext context(evidence, site);
  for (const FaultRule rule : fault_rules) {
    if (std::optional<FaultDiagnosis> diagnosis = rule(context)) return std::move(*diagnosis);
  }
  return attribute_by_participation(context);
}

}  // namespace gpucore
