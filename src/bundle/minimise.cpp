#include "bundle/minimise.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include "bundle/dump_copy.hpp"
#include "dump/section_index.hpp"
#include "gpucore/error.hpp"
#include "report/build_report.hpp"
#include "trace/stored_recording.hpp"

namespace gpucore {
namespace {

bool have_same_variables(const std::vector<Variable>& a, const std::vector<Variable>& b) {
  return std::ranges::equal(a, b, [](const Variable& x, const Variable& y) {
    return x.name == y.name && x.value == y.value && have_same_variables(x.members, y.members);
  });
}

bool is_same_frame(const Frame& a, const Frame& b) {
  return a.pc == b.pc && a.function == b.function && a.line == b.line && have_same_variables(a.variables, b.variables);
}

bool is_same_fault(const Fault& a, const Fault& b) {
  const auto make_comparison_key = [](const Fault& fault) {
    const Access access = fault.access.value_or(Access{});
    const IndexSource index = fault.index_source.value_or(IndexSource{});
    return std::tuple(fault.headline, fault.diagnosis, fault.signature, fault.certainty, fault.block, fault.thread,
                      access.address, access.place, fault.root_causes, fault.launch ? fault.launch->site_key : "",
                      index.element_index, index.value);
  };
  return make_comparison_key(a) == make_comparison_key(b) && std::ranges::equal(a.frames, b.frames, is_same_frame) &&
         have_same_variables(a.kernel.arguments, b.kernel.arguments);
}

/// The events that a report of `dump` uses, as a section. Empty if `dump` has no readable recording.
std::vector<std::uint8_t> minimise_used_recording(const Dump& dump, const AnalysisOptions& options) {
  const AnalysisCache cache(dump);
  const trace::Recording* recording = cache.get_evidence().find_recording();
  if (recording == nullptr) return {};
  build_report(cache, options, nullptr);  // marks the events that it uses
  return trace::minimise_recording(*recording);
}

std::set<std::string_view> collect_hang_diagnostic_ids(const Report& report) {
  std::set<std::string_view> ids;
  if (!report.hang) return ids;
  for (const Diagnostic& diagnostic : report.hang->diagnostics) ids.insert(diagnostic.id.name);
  return ids;
}

}  // namespace

bool have_same_diagnosis(const Report& a, const Report& b) {
  // Faults are ranked partly by how many warps raised them, so only the first must keep its index.
  return a.signature == b.signature && collect_hang_diagnostic_ids(a) == collect_hang_diagnostic_ids(b) &&
         std::ranges::is_permutation(a.faults, b.faults, is_same_fault);
}

MinimisedFile minimise(const Dump& dump, const AnalysisOptions& options) {
  // A copy would be a complete file, in which the truncated parts would seem never to have existed.
  if (dump.truncation()) throw Error(ErrorKind::truncated, "a dump that is truncated cannot be minimised");
  if (dump.sections().minimised() != nullptr) throw Error(ErrorKind::usage, "it is minimised already");
  const auto log = std::make_shared<ReadLog>(dump.source());
  const Dump logged_dump(log);
  // Opening a dump reads its first bytes to identify it, and in a full dump those are global memory.
  log->clear();
  const Report report = analyze(logged_dump, options);
  log->stop();
  const std::vector<std::uint8_t> recording = minimise_used_recording(dump, options);
  const CodeMap code(logged_dump);
  for (const auto& [warp_scope, code_scope] : {std::pair{WarpScope::sample, CodeScope::stacks},
                                               {WarpScope::sample, CodeScope::callees},
                                               {WarpScope::faulting, CodeScope::callees},
                                               {WarpScope::all, CodeScope::callees}}) {
    MinimisedFile minimised = copy_dump(code, select_parts(code, report, warp_scope, code_scope), *log, recording);
    if (have_same_diagnosis(report, analyze(Dump(memory_source(minimised.file)), options))) return minimised;
  }
  throw Error(ErrorKind::corrupt, "no smaller dump gives the same diagnosis");
}

}  // namespace gpucore
