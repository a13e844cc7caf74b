// Notices about corrupt parts of a GPU dump, and the headlines of reports that have no fault.
#pragma once

#include "messages/message.hpp"

namespace gpucore::messages {

// A SourceText argument of a notice is the message of the reader's Error, which can quote the input.

inline constexpr Message<SourceText> dump_problem{"dump.problem", DiagnosticKind::notice, "{0}"};
inline constexpr Message<SymbolName, SourceText> dump_table_skipped{"dump.table_skipped", DiagnosticKind::notice,
                                                                    "A table of {0}s was skipped: {1}"};
inline constexpr Message<SymbolName, SourceText> dump_row_skipped{"dump.row_skipped", DiagnosticKind::notice,
                                                                  "A {0} was skipped: {1}"};
inline constexpr Message<> dump_sm_table_missing{"dump.sm_table_missing", DiagnosticKind::notice,
                                                 "The SMs of a device were skipped: it has no table of them"};
inline constexpr Message<> dump_section_table_corrupt{
    "dump.section_table_corrupt", DiagnosticKind::notice,
    "The section table was skipped: it is corrupt, so the file was walked instead"};
inline constexpr Message<> dump_string_table_corrupt{"dump.string_table_corrupt", DiagnosticKind::notice,
                                                     "The string table was skipped: it is corrupt"};
inline constexpr Message<SourceText> dump_metadata_skipped{"dump.metadata_skipped", DiagnosticKind::notice,
                                                           "The driver's version and the time were skipped: {0}"};
inline constexpr Message<SourceText> dump_memory_skipped{"dump.memory_skipped", DiagnosticKind::notice,
                                                         "Some memory was skipped: {0}"};
inline constexpr Message<SourceText> dump_call_stack_skipped{"dump.call_stack_skipped", DiagnosticKind::notice,
                                                             "A call stack was skipped: {0}"};
inline constexpr Message<Count, Dim3, SourceText> dump_lanes_skipped{
    "dump.lanes_skipped", DiagnosticKind::notice, "The lanes of warp {0} in block {1} were skipped: {2}"};
inline constexpr Message<Count, Dim3> dump_lanes_missing{
    "dump.lanes_missing", DiagnosticKind::notice,
    "Some lanes of warp {0} in block {1} were skipped: the lane table does not match the valid mask"};
inline constexpr Message<Count, Dim3, SourceText> dump_registers_skipped{
    "dump.registers_skipped", DiagnosticKind::notice,
    "The registers and call stacks of warp {0} in block {1} were skipped: {2}"};
inline constexpr Message<SourceText> dump_output_skipped{"dump.output_skipped", DiagnosticKind::notice,
                                                         "Some device output was skipped: {0}"};

inline constexpr Message<Count, Count> report_faults_omitted{"report.faults_omitted", DiagnosticKind::notice,
                                                             "Only {0} of {1} distinct faults are described."};
inline constexpr Message<Dim3> report_no_variables{"report.no_variables", DiagnosticKind::next_step,
                                                   "Thread {0} has no variables to show: they need a build with -G."};
inline constexpr Message<> report_incomplete{
    "report.incomplete", DiagnosticKind::headline,
    "No fault is in the readable part of this dump, but one may be in the part that is truncated or corrupt"};
inline constexpr Message<> report_unattributed_stop{
    "report.unattributed_stop", DiagnosticKind::headline,
    "A warp stopped at a trap or an exception, but its lanes are corrupt, so the fault is unknown"};
inline constexpr Message<> report_idle{"report.idle", DiagnosticKind::headline,
                                       "Nothing faulted, and no kernel was running"};
inline constexpr Message<Phrase> report_hang{"report.hang", DiagnosticKind::headline, "Nothing faulted: {0}"};
inline constexpr Message<Phrase> report_possible_exited_fault{
    "report.possible_exited_fault", DiagnosticKind::headline,
    "No fault is recorded, but this driver cannot record that of an exited warp: {0}"};
inline constexpr Message<> report_keep_faulting_warp{
    "report.keep_faulting_warp", DiagnosticKind::next_step,
    "If nobody requested this dump, a warp faulted and exited before it was written. Driver r555 or later records "
    "such a fault, and a build with -Xptxas --make-errors-visible-at-exit keeps the warp resident."};
inline constexpr Message<> report_inspect_host{
    "report.inspect_host", DiagnosticKind::next_step,
    "If the job was stuck, it was stuck on the host: look at its CPU stacks."};
inline constexpr Message<> report_no_kernel{"report.no_kernel", DiagnosticKind::phrase, "no kernel was running"};
inline constexpr Message<> report_unnamed_kernel{"report.unnamed_kernel", DiagnosticKind::phrase, "a kernel"};
inline constexpr Message<SymbolName> report_named_kernel{"report.named_kernel", DiagnosticKind::phrase, "{0}"};
inline constexpr Message<Phrase, SourceLocation> report_kernel_running{"report.kernel_running", DiagnosticKind::phrase,
                                                                       "{0} was running at {1}"};
inline constexpr Message<Phrase, SourceLocation> report_kernel_waiting{"report.kernel_waiting", DiagnosticKind::phrase,
                                                                       "{0} was waiting at {1}"};

}  // namespace gpucore::messages
