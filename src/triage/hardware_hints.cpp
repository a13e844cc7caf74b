#include "triage/hardware_hints.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "messages/catalog/triage.hpp"

namespace gpucore::triage {
namespace {

/// Faults in different kernels count as unrelated.
constexpr std::size_t min_kernel_count = 3;

/// A bug that occurred once is also confined to one unit, so a hint needs this multiple of the other units' average.
constexpr std::size_t min_excess_factor = 3;

/// A host and one of its GPUs, or "" for all of them. Both are empty if the unit is unknown.
using HardwareUnit = std::pair<std::string, std::string>;

HardwareUnit get_host_unit(const DumpRecord& dump) { return {dump.origin.host, ""}; }

HardwareUnit get_gpu_unit(const DumpRecord& dump) {
  return dump.origin.host.empty() || dump.gpu.empty() ? HardwareUnit() : HardwareUnit(dump.origin.host, dump.gpu);
}

HardwareHint make_hint(const HardwareUnit& unit, std::size_t kernel_count, const std::set<std::string>& signatures) {
  const auto& [host, gpu] = unit;
  const Phrase subject = make_phrase(gpu.empty() ? messages::triage_host({host}) : messages::triage_gpu({gpu}, {host}));
  return {.host = host,
          .gpu = gpu,
          .signatures = {signatures.begin(), signatures.end()},
          .finding = messages::triage_hardware({kernel_count}, subject)};
}

std::vector<HardwareHint> find_unit_hints(HardwareUnit (*get_unit)(const DumpRecord&),
                                          const std::vector<DumpRecord>& dumps, const GroupSummaries& summaries) {
  struct KernelFaults {
    std::set<HardwareUnit> units;
    std::set<std::string> signatures;
  };
  std::set<HardwareUnit> units;
  std::map<std::string_view, KernelFaults> faults_by_kernel;
  for (const DumpRecord& dump : dumps) {
    if (!dump.is_analysed()) continue;
    const HardwareUnit unit = get_unit(dump);
    if (unit != HardwareUnit()) units.insert(unit);
    const CrashSummary& summary = summaries.at(dump.summaries.front().key);
    if (!summary.is_fault()) continue;
    faults_by_kernel[summary.kernel].units.insert(unit);
    faults_by_kernel[summary.kernel].signatures.insert(summary.key.signature);
  }
  if (units.size() < 2) return {};  // no dump shows that the jobs ran on another unit

  std::map<HardwareUnit, std::vector<const KernelFaults*>> confined_kernels;
  std::size_t confined_count = 0;
  for (const auto& [kernel, faults] : faults_by_kernel) {
    if (faults.units.size() > 1 || faults.units.contains(HardwareUnit())) continue;
    confined_kernels[*faults.units.begin()].push_back(&faults);
    ++confined_count;
  }

  std::vector<HardwareHint> hints;
  for (const auto& [unit, kernels] : confined_kernels) {
    const std::size_t other_count = confined_count - kernels.size();
    if (kernels.size() < min_kernel_count || kernels.size() * (units.size() - 1) < min_excess_factor * other_count)
      continue;
    std::set<std::string> signatures;
    for (const KernelFaults* faults : kernels) signatures.insert(faults->signatures.begin(), faults->signatures.end());
    hints.push_back(make_hint(unit, kernels.size(), signatures));
  }
  return hints;
}

}  // namespace

std::vector<HardwareHint> find_hardware_hints(const std::vector<DumpRecord>& dumps, const GroupSummaries& summaries) {
  std::vector<HardwareHint> hints = find_unit_hints(get_gpu_unit, dumps, summaries);
  for (HardwareHint& host_hint : find_unit_hints(get_host_unit, dumps, summaries)) {
    if (std::ranges::count(hints, host_hint.signatures, &HardwareHint::signatures) == 0)
      hints.push_back(std::move(host_hint));
  }
  return hints;
}

}  // namespace gpucore::triage
