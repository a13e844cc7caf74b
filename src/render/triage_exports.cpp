// The views of a triage that spreadsheets and CI services read.
#include <algorithm>

#include "io/format.hpp"
#include "messages/message.hpp"
#include "render/backend/escape.hpp"
#include "render/layout/triage.hpp"
#include "render/triage.hpp"

namespace gpucore {
namespace {

using triage::BaselineState;
using triage::DumpRecord;
using triage::Group;
using triage::Triage;

std::string format_csv_row(std::vector<std::string> fields) {
  for (std::string& field : fields) field = escape_csv(field);
  return join_strings(fields, ",") + "\r\n";
}

std::string format_optional_time(std::optional<std::uint32_t> time) { return time ? utc_time(*time) : ""; }

class JunitSuite {
 public:
  /// `outcome` is "failure", "error" or "skipped", or empty for a test that passed.
  void add_case(std::string_view kind, std::string_view name, std::string_view outcome, std::string_view message,
                const std::vector<std::string>& details = {}) {
    outcomes_.push_back(outcome);
    cases_ += format_text(R"(    <testcase classname="gpucore.{}" name="{}">)", escape_xml(kind), escape_xml(name));
    if (!outcome.empty()) {
      cases_ += format_text(R"(<{0} message="{1}">{2}</{0}>)", outcome, escape_xml(message), escape_lines(details));
    }
    cases_ += "</testcase>\n";
  }

  std::string format_xml(const std::vector<std::string>& output) const {
    const auto count = [this](std::string_view outcome) { return std::ranges::count(outcomes_, outcome); };
    return format_text(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="gpucore triage" tests="{}" failures="{}" errors="{}" skipped="{}">
{}    <system-out>{}</system-out>
  </testsuite>
</testsuites>
)",
                       outcomes_.size(), count("failure"), count("error"), count("skipped"), cases_,
                       escape_lines(output));
  }

 private:
  static std::string escape_lines(const std::vector<std::string>& lines) {
    std::string text;
    for (const std::string& line : lines) text += escape_xml(line) + "\n";
    return text;
  }

  std::string cases_;
  std::vector<std::string_view> outcomes_;
};

std::string_view get_junit_outcome(const Group& group) {
  if (group.baseline_state == BaselineState::gone) return "";
  return group.baseline_state == BaselineState::known || group.is_bystander ? "skipped" : "failure";
}

std::vector<std::string> format_junit_details(const Group& group) {
  std::vector<std::string> lines = {format_text("{}: {} in {}", counted(group.dump_count, "dump"),
                                                format_group_cause(group), format_kernel_location(group.summary)),
                                    "Example: " + group.example};
  if (group.baseline_state) lines.push_back(format_text("Baseline: {}", name_of(*group.baseline_state)));
  if (const std::string causes = format_root_causes(group); !causes.empty()) lines.push_back("Root cause: " + causes);
  if (const std::string launch = format_group_launch(group); !launch.empty()) lines.push_back("Launched: " + launch);
  if (!group.hosts.empty()) lines.push_back("Hosts: " + join_strings(group.hosts, ", "));
  if (!group.ranks.empty()) lines.push_back("Ranks: " + group.ranks.format_ranges());
  if (group.first_time)
    lines.push_back(
        format_text("From {} to {}", format_optional_time(group.first_time), format_optional_time(group.last_time)));
  return lines;
}

}  // namespace

std::string render_triage_csv(const Triage& result) {
  std::string text = format_csv_row({"count", "status", "baseline", "cause", "kernel", "place", "hosts", "ranks",
                                     "first", "last", "example", "signature", "summary", "root_causes", "launch_site"});
  for (const Group& group : result.groups) {
    const triage::CrashSummary& summary = group.summary;
    text += format_csv_row(
        {std::to_string(group.dump_count), "ok",
         std::string(group.baseline_state ? name_of(*group.baseline_state) : ""), format_group_cause(group),
         summary.kernel, summary.location ? format_source_location(*summary.location) : "",
         join_strings(group.hosts, " "), group.ranks.format_ranges(), format_optional_time(group.first_time),
         format_optional_time(group.last_time), group.example, summary.key.signature, summary.headline,
         format_root_causes(group), summary.key.launch_site});
  }
  for (const triage::Job& job : result.jobs) {
    if (!job.hang || !job.hang->blocking_state) continue;
    const triage::JobHang& hang = *job.hang;
    const triage::ProcessState& state = *hang.blocking_state;
    const auto& location = state.activity == ProcessActivity::kernel ? state.kernel_location : state.host_location;
    text += format_csv_row({"0", "blocking", "", std::string(name_of(hang.reason)), state.kernel,
                            location ? format_source_location(*location) : "", "",
                            hang.blocking_rank ? std::to_string(*hang.blocking_rank) : "", "", "", hang.blocking_dump,
                            "", format_diagnostic(job.findings.front()), "", ""});
  }
  for (const DumpRecord& dump : result.dumps) {
    if (!dump.may_hide_fault()) continue;
    const bool is_in_a_group = dump.is_analysed();
    text += format_csv_row({is_in_a_group ? "0" : "1", std::string(get_problem_kind(dump)), "", "", "", "",
                            dump.origin.host, dump.origin.rank ? std::to_string(*dump.origin.rank) : "", "", "",
                            dump.get_qualified_path(), "", format_dump_problem(dump), "", ""});
  }
  return text;
}

std::string render_triage_junit(const Triage& result) {
  JunitSuite suite;
  for (const Group& group : result.groups) {
    const triage::GroupKey& key = group.summary.key;
    suite.add_case(group.summary.cause,
                   key.launch_site.empty() ? key.signature : key.signature + " | " + key.launch_site,
                   get_junit_outcome(group), group.summary.headline, format_junit_details(group));
  }
  for (const DumpRecord& dump : result.dumps) {
    if (dump.may_hide_fault())
      suite.add_case(get_problem_kind(dump), dump.get_qualified_path(), "error", format_dump_problem(dump));
  }
  // Several CI services take a file with no tests for a failure.
  if (result.groups.empty() && result.dumps.empty()) suite.add_case("triage", "no GPU core dumps", "", "");

  std::vector<std::string> output = {format_triage_headline(result)};
  for (const DocumentSection& section : layout_triage_findings(result)) {
    output.push_back(format_plain_text(section.heading));
    for (const RichText& line : std::get<BulletList>(section.blocks.front()).items)
      output.push_back("  " + format_plain_text(line));
  }
  return suite.format_xml(output);
}

}  // namespace gpucore
