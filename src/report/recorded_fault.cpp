#include "report/recorded_fault.hpp"

#include <algorithm>
#include <set>

#include "analysis/recording/crash_file_rule.hpp"
#include "analysis/recording/dump_facts.hpp"
#include "analysis/recording/exited_access.hpp"
#include "analysis/root_cause/assert_causes.hpp"
#include "analysis/rules/exception_codes.hpp"
#include "formats/exception_codes.hpp"
#include "io/format.hpp"
#include "messages/catalog/assertion.hpp"
#include "messages/catalog/exceptions.hpp"
#include "messages/catalog/recording.hpp"
#include "report/fault_headline.hpp"
#include "report/signature.hpp"
#include "report/text_fields.hpp"
#include "symbols/names/names.hpp"
#include "values/arguments.hpp"

namespace gpucore {
namespace {

void set_recorded_fields(RecordingDiagnosis& recorded, Fault& fault) {
  fault.launch = std::move(recorded.launch);
  fault.allocation = std::move(recorded.allocation);
  fault.earlier_allocations = std::move(recorded.earlier_allocations);
  fault.index_source = std::move(recorded.index_source);
}

void set_kernel_configuration(const trace::Work& launch, Kernel& kernel) {
  kernel.grid_size = launch.grid_size;
  kernel.block_size = launch.block_size;
}

/// The cause and the CUDA error. Without a dump there is no exception code, so that stays 0.
void set_crash_cause(const CrashNote& note, Fault& fault) {
  // Later rows are the more general exceptions of an error.
  for (const exceptions::RuntimeError& error : exceptions::runtime_errors) {
    if (error.value != note.cuda_error) continue;
    fault.exception.cuda_error = error.name;
    if (error.exception != 0) fault.cause = exceptions::get_description(error.exception).cause;
  }
  fault.exception.cuda_error_code = note.cuda_error;
  fault.exception.name = fault.exception.cuda_error;
  if (note.mmu_fault) fault.cause = Cause::illegal_address;
  if (note.failed_assert) fault.cause = Cause::assertion;
}

/// Sets the assertion or the access of `fault`, and returns what the note alone explains.
Explanation explain_crash_note(const CrashNote& note, Fault& fault) {
  Explanation explanation;
  if (const auto& failure = note.failed_assert) {
    fault.assertion = {failure->expression, failure->file, failure->line, failure->function};
    fault.block = failure->block;
    fault.thread = failure->thread;
    fault.certainty = Certainty::exact;
    explanation.root_causes = find_assert_root_causes(failure->expression);
    explanation.diagnostics = {messages::assert_expression_false({failure->expression}),
                               messages::thread_from_assert_message()};
    return explanation;
  }
  explanation.diagnostics = {messages::error_without_dump({note.cuda_error})};
  if (note.mmu_fault) {
    if (note.mmu_fault->access) fault.access = {.type = *note.mmu_fault->access, .space = AddressSpace::global};
    explanation.diagnostics.push_back(messages::page_from_kernel_log({note.mmu_fault->page}));
  }
  return explanation;
}

Explanation apply_recording_to_crash(const trace::Recording& recording, const CrashNote& note, Explanation explanation,
                                     Fault& fault) {
  std::optional<AccessFacts> access;
  if (note.mmu_fault) {
    access = {.address = note.mmu_fault->page};
  } else if (fault.cause == Cause::illegal_address) {
    access.emplace();
  }
  const std::vector<trace::Execution> executions = match_crash_note(recording, note);
  RecordingDiagnosis recorded = diagnose_with_recording(recording, executions, access, {});
  // Each kernel's launch is kept in a minimised file, which must leave the same ones to choose from.
  std::set<trace::DefinitionId> functions;
  for (const trace::Execution& execution : executions) {
    if (functions.insert(execution.work->function).second) trace::mark_execution_used(recording, execution);
  }
  if (recorded.work != nullptr || (recorded.launch && functions.size() == 1)) {
    const trace::Work& launch = recorded.work != nullptr ? *recorded.work : *executions.front().work;
    fault.kernel.mangled_name = recording.get_definitions().read_function(launch.function).name;
    fault.kernel.name = demangle(fault.kernel.mangled_name);
    fault.kernel.short_name = short_name(fault.kernel.name);
  }
  if (recorded.work != nullptr) set_kernel_configuration(*recorded.work, fault.kernel);
  if (recorded.launch) {
    recorded.explanation.diagnostics.push_back(recorded.launch->candidates.empty() ? messages::only_pending_launch()
                                                                                   : messages::use_launch_blocking());
  }
  set_recorded_fields(recorded, fault);
  return merge_explanations(std::move(explanation), std::move(recorded.explanation));
}

}  // namespace

void apply_recording(const Evidence& evidence, const FaultSite& site, FaultDiagnosis& diagnosis, Fault& fault) {
  const trace::Recording* recording = evidence.find_recording();
  // A kernel that was launched from the device has no host call.
  if (recording == nullptr || site.grid->is_device_launch) return;
  std::vector<trace::Execution> executions = trace::match_kernel(*recording, make_kernel_identity(evidence, site));
  RecordingDiagnosis recorded;
  if (site.warps.empty()) {
    ExitedWarpDiagnosis exited = diagnose_exited_access(evidence, site, std::move(executions), diagnosis);
    recorded = std::move(exited.recorded);
    fault.access = diagnosis.access;
    if (exited.coordinates) {
      fault.block = exited.coordinates->block;
      fault.thread = exited.coordinates->thread;
      fault.certainty = Certainty::likely;
    }
  } else {
    recorded = diagnose_executions(evidence, *site.grid, std::move(executions), diagnosis);
  }
  if (site.warps.empty() && recorded.work != nullptr) {
    set_kernel_configuration(*recorded.work, fault.kernel);
    fault.kernel.arguments = kernel_arguments(evidence.get_debug_index(), *site.grid, recorded.work->parameters);
    recorded.explanation.diagnostics.push_back(messages::arguments_from_recording());
  } else if (recorded.work != nullptr &&
             (recorded.work->event.header.flags & recording_format::cooperative_launch) != 0) {
    set_kernel_configuration(*recorded.work, fault.kernel);  // The dump has a placeholder for the grid size.
  }
  set_recorded_fields(recorded, fault);
  Explanation& explanation = diagnosis.explanation;
  explanation = merge_explanations(std::move(explanation), std::move(recorded.explanation));
  const auto is_first_cause = [&](RootCause cause) {
    return !explanation.root_causes.empty() && explanation.root_causes.front() == cause;
  };
  if (!is_first_cause(RootCause::invalid_index) && !is_first_cause(RootCause::integer_overflow))
    fault.index_source.reset();
}

Fault describe_crash_file_fault(const Evidence& evidence) {
  const CrashNote note = read_crash_note(evidence.get_dump()).value_or(CrashNote{});
  Fault fault;
  set_crash_cause(note, fault);
  Explanation explanation = explain_crash_note(note, fault);
  if (const trace::Recording* recording = evidence.find_recording())
    explanation = apply_recording_to_crash(*recording, note, std::move(explanation), fault);

  fault.root_causes = std::move(explanation.root_causes);
  fault.diagnostics = std::move(explanation.diagnostics);
  if (note.driver_dumps_were_disabled) {
    fault.diagnostics.insert(fault.diagnostics.end(),
                             {messages::driver_dumps_disabled(), messages::enable_driver_dumps()});
  } else {
    fault.diagnostics.push_back(messages::driver_wrote_no_dump());
  }
  fault.diagnostics.insert(fault.diagnostics.begin(), make_fault_headline(fault));
  format_text_fields(fault);
  set_crash_file_signatures(fault);
  return fault;
}

}  // namespace gpucore
