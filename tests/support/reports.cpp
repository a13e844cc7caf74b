#include "support/reports.hpp"

#include "io/format.hpp"
#include "support/catch.hpp"
#include "support/paths.hpp"

namespace gpucore::test {

Report report_of(std::string_view name, const AnalysisOptions& options) {
  return analyze(Dump::open(fixture(name)), options);
}

Report report_of(const DumpSpec& spec, const AnalysisOptions& options) {
  return analyze(open_bytes(build_dump(spec)), options);
}

Fault only_fault(const Report& report) {
  REQUIRE(report.faults.size() == 1);
  return report.faults.front();
}

std::string stack_outline(const std::vector<Frame>& frames) {
  std::vector<std::string> parts;
  for (const Frame& frame : frames) {
    std::string name = frame.short_function.substr(0, frame.short_function.find('<'));
    name.erase(0, name.rfind(':') + 1);
    parts.push_back((name.empty() ? "?" : name) + (frame.line ? format_text(":{}", *frame.line) : ""));
  }
  return join_strings(parts, " ");
}

}  // namespace gpucore::test
