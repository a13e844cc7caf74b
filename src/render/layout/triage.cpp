#include "render/layout/triage.hpp"

#include <algorithm>

#include "io/date_time.hpp"
#include "io/format.hpp"
#include "messages/message.hpp"
#include "render/layout/sentences.hpp"
#include "symbols/names/names.hpp"

namespace gpucore {
namespace {

using triage::BaselineState;
using triage::Group;
using triage::Triage;

constexpr std::size_t max_hosts_in_cell = 2;
constexpr std::size_t max_ranges_in_cell = 5;
constexpr std::size_t max_listed_jobs = 50;

bool has_baseline(const Triage& result) { return !result.groups.empty() && result.groups.front().baseline_state; }

std::string format_host_cell(const std::vector<std::string>& hosts) {
  if (hosts.size() <= max_hosts_in_cell) return join_strings(hosts, ",");
  return format_text("{} and {} more", hosts.front(), hosts.size() - 1);
}

/// The time zone is in the column's title.
std::string format_time_cell(std::optional<std::uint32_t> unix_time) {
  return unix_time ? format_utc_date_time(*unix_time) : "";
}

std::string format_hardware_note(const Group& group) {
  if (group.hardware_error_count == 0) return "";
  return format_text("a kernel log has a hardware error for {} of {}", group.hardware_error_count,
                     counted(group.dump_count, "dump"));
}

std::string format_build_note(const Group& group) {
  if (group.other_keys.empty()) return "";
  return format_text("includes {} of builds with less debug information",
                     counted(group.other_keys.size(), "signature"));
}

std::string format_location_cell(triage::CrashSummary summary) {
  constexpr std::size_t max_name_length = 40;
  summary.kernel = headline_name(summary.kernel, max_name_length);
  if (summary.location) summary.location->function = headline_name(summary.location->function, max_name_length);
  return format_kernel_location(summary);
}

TableRow layout_group_row(const Group& group, bool shows_diagnosis) {
  const bool needs_attention = group.baseline_state ? group.fails_gate() : group.summary.is_fault();
  TableRow row{.cells = {std::to_string(group.dump_count)},
               .style = needs_attention         ? TextStyle::error
                        : group.dump_count == 0 ? TextStyle::success
                                                : TextStyle::plain};
  if (group.baseline_state) row.cells.emplace_back(std::string(name_of(*group.baseline_state)));
  row.cells.insert(row.cells.end(), {format_group_cause(group), make_code(format_location_cell(group.summary)),
                                     format_host_cell(group.hosts), group.ranks.format_ranges(max_ranges_in_cell),
                                     format_time_cell(group.first_time), format_time_cell(group.last_time)});
  for (RichText& cell : row.cells) {
    if (cell.spans.empty()) cell = "-";
  }
  const triage::CrashSummary& summary = group.summary;
  const DiagnosticKind diagnosis_kind = summary.is_fault() ? DiagnosticKind::cause : DiagnosticKind::finding;
  row.long_cells = {
      {"Hardware", RichText(format_hardware_note(group), TextStyle::warning)},
      {"Root cause", format_root_causes(group)},
      {"Diagnosis", shows_diagnosis && !group.is_hardware_fault()
                        ? layout_sentence(summary.diagnosis, summary.diagnosis_diagnostics, diagnosis_kind)
                        : RichText()},
      {"Launched", make_code(format_group_launch(group))},
      {"Signature", make_code(group.summary.key.signature)},
      {"Builds", format_build_note(group)},
      {"Example", make_code(group.example, TextStyle::location)}};
  row.details = {{"Headline", group.summary.headline},
                 {"Hosts", join_strings(group.hosts, ", ")},
                 {"Ranks", group.ranks.format_ranges()}};
  for (const triage::OwnKey& other : group.other_keys) row.details.push_back({"Also", make_code(other.key.signature)});
  return row;
}

Table layout_group_table(const Triage& result, bool shows_diagnoses) {
  Table table{.columns = {{"Count"},
                          {"Cause", !has_baseline(result)},
                          {"Location"},
                          {"Hosts"},
                          {"Ranks"},
                          {"First (UTC)"},
                          {"Last (UTC)"}}};
  if (has_baseline(result)) table.columns.insert(table.columns.begin() + 1, {"Baseline", true});
  for (const Group& group : result.groups) table.items.push_back(layout_group_row(group, shows_diagnoses));
  return table;
}

std::string format_job_title(const triage::Job& job) {
  const std::string size = job.size ? format_text(" ({})", counted(*job.size, "rank")) : "";
  return (job.id.empty() ? format_text("The ranks in {}, taken as one job", job.directory) : "Job " + job.id) + size;
}

BulletList layout_diagnostic_list(const std::vector<Diagnostic>& diagnostics) {
  BulletList list;
  for (const Diagnostic& diagnostic : diagnostics) list.items.push_back(layout_diagnostic(diagnostic));
  return list;
}

/// The latest, if there are too many.
BulletList layout_missing_dumps(const Triage& result) {
  std::vector<Diagnostic> findings;
  for (const triage::XidRecord& record : result.xid_events) {
    if (record.missing_dump_finding) findings.push_back(*record.missing_dump_finding);
  }
  const std::size_t omitted_count = findings.size() - std::min(findings.size(), max_listed_jobs);
  BulletList list =
      layout_diagnostic_list({findings.begin() + static_cast<std::ptrdiff_t>(omitted_count), findings.end()});
  if (omitted_count > 0)
    list.items.emplace_back(format_text("{} more are omitted; --format json has them all.", omitted_count));
  return list;
}

}  // namespace

std::string format_triage_headline(const Triage& result) {
  const auto count_groups = [&](BaselineState state) {
    return std::ranges::count(result.groups, std::optional(state), &Group::baseline_state);
  };
  const auto analysed_count = std::ranges::count_if(result.dumps, &triage::DumpRecord::is_analysed);
  const auto incomplete_count = std::ranges::count_if(result.dumps, &triage::DumpRecord::may_hide_fault);
  const std::size_t gone_count = count_groups(BaselineState::gone);

  std::string text =
      format_text("{} in {}", counted(analysed_count, "dump"), counted(result.groups.size() - gone_count, "group"));
  if (analysed_count == 0) text = incomplete_count == 0 ? "No dumps were found" : "No dump could be read";
  if (has_baseline(result)) {
    text += format_text(": {} new, {} known, {} gone", count_groups(BaselineState::is_new),
                        count_groups(BaselineState::known), gone_count);
  }
  if (incomplete_count > 0)
    text += format_text(". {} {} incomplete or unreadable", counted(incomplete_count, "file"),
                        incomplete_count == 1 ? "is" : "are");
  const auto has_no_dump = [](const triage::XidRecord& record) { return record.missing_dump_finding.has_value(); };
  if (const auto count = std::ranges::count_if(result.xid_events, has_no_dump); count > 0)
    text += format_text(". {} {} no dump", counted(count, "Xid error"), count == 1 ? "has" : "have");
  return text + ".";
}

std::string format_group_cause(const Group& group) {
  if (group.is_hardware_fault()) return std::string(name_of(Cause::hardware_error));
  return group.is_bystander ? "waiting" : group.summary.cause;
}

std::string format_kernel_location(const triage::CrashSummary& summary) {
  const std::optional<Diagnostic> location = triage::describe_kernel_location(summary);
  return location ? format_diagnostic(*location) : "";
}

std::string format_root_causes(const Group& group) {
  if (group.is_hardware_fault()) return "";
  std::vector<std::string> names;
  names.reserve(group.summary.root_causes.size());
  for (const RootCause root_cause : group.summary.root_causes) names.emplace_back(name_of(root_cause));
  return join_strings(names, " or ");
}

std::string format_group_launch(const Group& group) {
  const std::string& site = group.summary.key.launch_site;
  if (!group.summary.launch_location) return site;
  return format_source_location(*group.summary.launch_location) + (site.empty() ? "" : " (" + site + ")");
}

std::string_view get_problem_kind(const triage::DumpRecord& dump) {
  return dump.status == triage::DumpStatus::ok ? "incomplete" : name_of(dump.status);
}

std::string format_dump_problem(const triage::DumpRecord& dump) {
  return dump.status == triage::DumpStatus::ok ? join_strings(dump.problems, "; ") : dump.reason;
}

std::vector<DocumentSection> layout_triage_findings(const Triage& result) {
  std::vector<DocumentSection> sections;
  const auto append_list = [&](RichText heading, BulletList list) {
    if (!list.items.empty()) sections.push_back({.heading = std::move(heading), .blocks = {std::move(list)}});
  };
  BulletList hints;
  for (const triage::HardwareHint& hint : result.hardware_hints) hints.items.push_back(layout_diagnostic(hint.finding));
  append_list("Hardware", std::move(hints));
  append_list("Xid errors with no dump", layout_missing_dumps(result));
  for (const triage::Job& job : std::span(result.jobs).first(std::min(result.jobs.size(), max_listed_jobs)))
    append_list(format_job_title(job), layout_diagnostic_list(job.findings));

  BulletList files;
  for (const triage::DumpRecord& dump : result.dumps) {
    if (!dump.may_hide_fault()) continue;
    files.items.push_back(make_code(dump.get_qualified_path())
                              .append(format_text(" ({}): {}", get_problem_kind(dump), format_dump_problem(dump))));
  }
  append_list("Incomplete or unreadable", std::move(files));

  BulletList notes = layout_diagnostic_list(result.notes);
  if (result.jobs.size() > max_listed_jobs) {
    notes.items.emplace_back(format_text("Only {} of the {} jobs are shown; --format json has them all.",
                                         max_listed_jobs, result.jobs.size()));
  }
  append_list("Notes", std::move(notes));
  return sections;
}

Document layout_triage(const Triage& result, bool shows_diagnoses) {
  Document document{.title = format_triage_headline(result)};
  document.append_block(layout_group_table(result, shows_diagnoses));
  for (DocumentSection& section : layout_triage_findings(result)) document.sections.push_back(std::move(section));
  return document;
}

}  // namespace gpucore
