// A fault's headline, and the next steps that concern its build.
#pragma once

#include "messages/message.hpp"

namespace gpucore::messages {

// The title, the operation, the kernel, the source line and the thread.

inline constexpr Message<Phrase, Phrase, Phrase, Phrase, Phrase> fault_headline{
    "fault.fault_headline", DiagnosticKind::headline, "{0}{1}{2}{3}, {4}"};
inline constexpr Message<Phrase> headline_operation{"fault.headline_operation", DiagnosticKind::phrase, ": {0}"};
inline constexpr Message<SymbolName> headline_kernel{"fault.headline_kernel", DiagnosticKind::phrase, " in {0}"};
inline constexpr Message<SourceLocation> headline_location{"fault.headline_location", DiagnosticKind::phrase,
                                                           " at {0}"};
inline constexpr Message<SymbolName> headline_offset{"fault.headline_offset", DiagnosticKind::phrase, "+{0}"};
inline constexpr Message<SourceLocation> headline_launch{"fault.headline_launch", DiagnosticKind::phrase,
                                                         ", in a kernel launched at {0}"};
inline constexpr Message<SymbolName> headline_launched_kernel{"fault.headline_launched_kernel", DiagnosticKind::phrase,
                                                              " ({0})"};
inline constexpr Message<Dim3, Dim3, Phrase> headline_thread{"fault.headline_thread", DiagnosticKind::phrase,
                                                             "by thread {0} of block {1}{2}"};
inline constexpr Message<Dim3, Dim3, Phrase> headline_likely_thread{
    "fault.headline_likely_thread", DiagnosticKind::phrase, "likely by thread {0} of block {1}{2}"};
inline constexpr Message<> headline_other_threads{"fault.headline_other_threads", DiagnosticKind::phrase,
                                                  " and others"};
inline constexpr Message<Dim3> headline_block{"fault.headline_block", DiagnosticKind::phrase,
                                              "by an unknown thread of block {0}"};
inline constexpr Message<> headline_unknown_thread{"fault.headline_unknown_thread", DiagnosticKind::phrase,
                                                   "by an unknown thread"};
inline constexpr Message<Phrase, Phrase> invalid_access{"fault.invalid_access", DiagnosticKind::phrase,
                                                        "invalid {0} {1}"};
inline constexpr Message<Phrase, Phrase, Count> invalid_sized_access{
    "fault.invalid_sized_access", DiagnosticKind::phrase, "invalid {0} {1} of {2:byte}"};
inline constexpr Message<> access_read{"fault.access_read", DiagnosticKind::phrase, "read"};
inline constexpr Message<> access_write{"fault.access_write", DiagnosticKind::phrase, "write"};
inline constexpr Message<> access_atomic{"fault.access_atomic", DiagnosticKind::phrase, "atomic"};
inline constexpr Message<SourceText> assertion_expression{"fault.assertion_expression", DiagnosticKind::phrase,
                                                          "`{0}`"};

inline constexpr Message<Phrase> title_likely{"fault.title_likely", DiagnosticKind::phrase, "{0} (likely)"};
inline constexpr Message<Count> title_exception{"fault.title_exception", DiagnosticKind::phrase, "GPU exception {0}"};
inline constexpr Message<> title_illegal_address{"fault.title_illegal_address", DiagnosticKind::phrase,
                                                 "Illegal address"};
inline constexpr Message<> title_misaligned_address{"fault.title_misaligned_address", DiagnosticKind::phrase,
                                                    "Misaligned address"};
inline constexpr Message<> title_out_of_range_address{"fault.title_out_of_range_address", DiagnosticKind::phrase,
                                                      "Address out of range"};
inline constexpr Message<> title_invalid_address_space{"fault.title_invalid_address_space", DiagnosticKind::phrase,
                                                       "Wrong address space"};
inline constexpr Message<> title_illegal_instruction{"fault.title_illegal_instruction", DiagnosticKind::phrase,
                                                     "Illegal instruction"};
inline constexpr Message<> title_assertion{"fault.title_assertion", DiagnosticKind::phrase, "Assertion failed"};
inline constexpr Message<> title_trap{"fault.title_trap", DiagnosticKind::phrase, "Trap"};
inline constexpr Message<> title_stack_overflow{"fault.title_stack_overflow", DiagnosticKind::phrase, "Stack overflow"};
inline constexpr Message<> title_stack_corruption{"fault.title_stack_corruption", DiagnosticKind::phrase,
                                                  "Stack corrupted"};
inline constexpr Message<> title_bad_call{"fault.title_bad_call", DiagnosticKind::phrase, "Invalid call"};
inline constexpr Message<> title_barrier_error{"fault.title_barrier_error", DiagnosticKind::phrase, "Barrier error"};
inline constexpr Message<> title_cluster_error{"fault.title_cluster_error", DiagnosticKind::phrase, "Cluster error"};
inline constexpr Message<> title_tensor_memory_error{"fault.title_tensor_memory_error", DiagnosticKind::phrase,
                                                     "Tensor memory error"};
inline constexpr Message<> title_hardware_error{"fault.title_hardware_error", DiagnosticKind::phrase, "Hardware error"};
inline constexpr Message<> title_use_after_free{"fault.title_use_after_free", DiagnosticKind::phrase, "Use after free"};
inline constexpr Message<> title_invalid_index{"fault.title_invalid_index", DiagnosticKind::phrase, "Invalid index"};
inline constexpr Message<> title_integer_overflow{"fault.title_integer_overflow", DiagnosticKind::phrase,
                                                  "Integer overflow"};
inline constexpr Message<> title_buffer_overrun{"fault.title_buffer_overrun", DiagnosticKind::phrase, "Buffer overrun"};
inline constexpr Message<> title_host_pointer{"fault.title_host_pointer", DiagnosticKind::phrase, "Host pointer"};
inline constexpr Message<> title_null_pointer{"fault.title_null_pointer", DiagnosticKind::phrase, "Null pointer"};
inline constexpr Message<> title_invalid_pointer{"fault.title_invalid_pointer", DiagnosticKind::phrase,
                                                 "Invalid pointer"};
inline constexpr Message<> title_missing_synchronization{"fault.title_missing_synchronization", DiagnosticKind::phrase,
                                                         "Missing synchronization"};

inline constexpr Message<> callers_unknown{
    "fault.callers_unknown", DiagnosticKind::evidence,
    "Some callers are unknown: the dump does not show by which calls the thread got here."};
inline constexpr Message<> record_launch{
    "fault.record_launch", DiagnosticKind::next_step,
    "This is all library code, so the bug is probably in the buffers, sizes or indices that it was given. Run the job "
    "under gpucore run, which records the lines that launched the kernel, and allocated and freed its buffers."};
inline constexpr Message<> record_allocations{"fault.record_allocations", DiagnosticKind::next_step,
                                              "Run the job under gpucore run, which records allocations: the report "
                                              "then names the buffer, and the line that freed it, if one did."};
inline constexpr Message<SymbolName> build_region_with_lines{
    "fault.build_region_with_lines", DiagnosticKind::next_step,
    "This code has no line table. Build it with {0} to get source lines."};
inline constexpr Message<Phrase> build_with_lines{
    "fault.build_with_lines", DiagnosticKind::next_step,
    "This code has no line table{0}. Build it with -lineinfo, which does not slow it, to get source lines, or with -G "
    "for local variables too."};
inline constexpr Message<Count, Count> compiled_from_ptx{
    "fault.compiled_from_ptx", DiagnosticKind::phrase,
    ": it was compiled from PTX for compute_{0}, as the driver does when a program has no sm_{1} code, and that PTX "
    "had no lines to pass on"};

}  // namespace gpucore::messages
