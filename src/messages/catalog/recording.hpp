// The messages that need a recording of the job.
#pragma once

#include "messages/message.hpp"

namespace gpucore::messages {

// Allocations

inline constexpr Message<DataSize> tensor_of_size{"recording.tensor", DiagnosticKind::phrase, "a tensor of {0}"};
inline constexpr Message<DataSize> buffer_of_size{"recording.buffer", DiagnosticKind::phrase, "a buffer of {0}"};
inline constexpr Message<Phrase, SourceLocation> allocated_at{"recording.allocated_at", DiagnosticKind::phrase,
                                                              "{0} allocated at {1}"};
inline constexpr Message<> recorded_allocation{"region.recorded_allocation", DiagnosticKind::phrase,
                                               "a live CUDA allocation"};
inline constexpr Message<> no_recorded_allocation{"region.no_recorded_allocation", DiagnosticKind::phrase,
                                                  "a page with no live CUDA allocation"};

inline constexpr Message<DataSize, Phrase> inside_buffer{"recording.inside_buffer", DiagnosticKind::location,
                                                         "{0} into {1}"};
inline constexpr Message<DataSize, Phrase> past_buffer{"recording.past_buffer", DiagnosticKind::location,
                                                       "{0} past the end of {1}"};
inline constexpr Message<Phrase> at_buffer_end{"recording.at_buffer_end", DiagnosticKind::location,
                                               "the first byte past the end of {0}"};
inline constexpr Message<DataSize, Phrase> before_buffer{"recording.before_buffer", DiagnosticKind::location,
                                                         "{0} before the start of {1}"};

// Causes

inline constexpr Message<Phrase, SourceLocation> freed_before_launch{
    "recording.freed_before_launch", DiagnosticKind::cause,
    "The kernel was given a pointer to freed memory. Its last owner was {0}, which was freed at {1}."};
inline constexpr Message<Phrase, SourceLocation, SourceLocation> freed_after_capture{
    "recording.freed_after_capture", DiagnosticKind::cause,
    "The graph holds a pointer to {0}, which was freed at {1}, after the graph was captured at {2}."};
inline constexpr Message<Phrase, SourceLocation> freed_while_pending{
    "recording.freed_while_pending", DiagnosticKind::cause,
    "The kernel uses {0}, which was freed at {1}, after the launch and before the kernel had finished."};
inline constexpr Message<Phrase, SourceLocation> unmapped_chunk{
    "recording.unmapped_chunk", DiagnosticKind::cause,
    "The address is in a part of its pointer's address reservation that is no longer mapped. That was {0}, which was "
    "unmapped at {1}."};
inline constexpr Message<> in_freed_range{
    "recording.in_freed_range", DiagnosticKind::cause,
    "The address was in memory that has been freed. A stale pointer fits, and so does an invalid index that reached "
    "that range by chance."};
inline constexpr Message<Phrase> outside_live_buffer{"recording.outside_live_buffer", DiagnosticKind::phrase,
                                                     "The address is outside {0}, which is live"};
inline constexpr Message<Phrase> outside_freed_buffer{
    "recording.outside_freed_buffer", DiagnosticKind::phrase,
    "The address is outside {0}, which had been freed but was still mapped"};
inline constexpr Message<> in_pool_region{
    "recording.in_pool_region", DiagnosticKind::phrase,
    "The pointer is into a live region of a framework's memory pool, whose buffers are not recorded"};
inline constexpr Message<> never_allocated{"recording.never_allocated", DiagnosticKind::phrase,
                                           "The pointer is in no memory that the process ever allocated through CUDA"};
inline constexpr Message<Phrase, Count, Count> on_other_device{
    "recording.on_other_device", DiagnosticKind::cause,
    "The address is in {0}, which is on device {1}. The kernel ran on device {2}, which cannot access it without peer "
    "access."};

// Evidence

inline constexpr Message<SourceLocation> released_at{"recording.released_at", DiagnosticKind::evidence,
                                                     "The allocator returned that memory to the driver at {0}."};
inline constexpr Message<> follows_other_buffer{
    "recording.follows_other_buffer", DiagnosticKind::evidence,
    "The address is also just after a live buffer that the kernel was given, so an overrun of that fits too."};
inline constexpr Message<Count> inside_without_wrap{
    "recording.inside_without_wrap", DiagnosticKind::evidence,
    "The access would be inside the buffer if an index of {0}-byte elements had not wrapped in a 32-bit int."};
inline constexpr Message<> inside_predecessor{
    "recording.inside_predecessor", DiagnosticKind::evidence,
    "A larger buffer that has been freed started at the same pointer, and held the address."};
inline constexpr Message<Count> equal_launches{
    "recording.equal_launches", DiagnosticKind::evidence,
    "{0} launches from that line match the kernel. The buffers' history is given as of the last."};
inline constexpr Message<Count> ambiguous_launch{
    "recording.ambiguous_launch", DiagnosticKind::evidence,
    "Launches from {0} call sites fit the fault, and the recording cannot tell which one raised it."};
inline constexpr Message<> launch_not_recorded{"recording.launch_not_recorded", DiagnosticKind::evidence,
                                               "No recorded launch matches this kernel."};
inline constexpr Message<> recording_not_intact{
    "recording.not_intact", DiagnosticKind::evidence,
    "The recorder stopped early or its file is corrupt, so the launch cannot be identified."};
inline constexpr Message<> arguments_from_recording{
    "recording.arguments_from_recording", DiagnosticKind::evidence,
    "The faulting warp had exited, so the launch configuration and arguments are from the recording."};
inline constexpr Message<> index_from_search{
    "recording.index_from_search", DiagnosticKind::evidence,
    "The index was found by its value: of the saved elements of the kernel's arguments, it is the only one that leads "
    "to the address, and the others in its buffer are in range."};

// Emulation of a launch whose faulting warp had exited

inline constexpr Message<> found_by_emulation{
    "emulation.found", DiagnosticKind::evidence,
    "The access was found by emulating the kernel from its recorded arguments. Other threads may have made invalid "
    "accesses too."};
inline constexpr Message<Count> launch_chosen_by_emulation{
    "emulation.chose_launch", DiagnosticKind::evidence,
    "{0} recorded launches can have raised the fault. Those in which emulation finds it are reported."};
inline constexpr Message<> emulation_assumes_memory{
    "emulation.assumes_memory", DiagnosticKind::evidence,
    "The address was computed from memory as it was after the fault, which is assumed not to have changed since the "
    "launch."};
inline constexpr Message<> emulated_accesses_differ{
    "emulation.accesses_differ", DiagnosticKind::evidence,
    "Emulation finds an invalid access in launches with different arguments, so only what they have in common is "
    "reported."};
inline constexpr Message<SourceLocation> emulation_inconclusive{
    "emulation.inconclusive", DiagnosticKind::evidence,
    "Emulation finds an invalid access in a launch at {0}, but cannot exclude that another launch raised the fault."};
inline constexpr Message<> indices_overwritten{
    "emulation.indices_overwritten", DiagnosticKind::evidence,
    "Emulation from the saved memory makes far more threads fault than the dump shows, so that memory is not what the "
    "kernel read."};
inline constexpr Message<> emulation_lacks_values{
    "emulation.lacks_values", DiagnosticKind::evidence,
    "Emulation from the recorded arguments cannot check every access. It has no results of atomics or floating-point "
    "arithmetic, no shared or unsaved memory, and no bounds for memory that was not recorded."};
inline constexpr Message<> emulation_over_budget{
    "emulation.over_budget", DiagnosticKind::evidence,
    "Emulation from the recorded arguments reached its instruction limit without finding an invalid access."};
inline constexpr Message<> emulation_found_nothing{
    "emulation.found_nothing", DiagnosticKind::evidence,
    "The threads that were emulated from the recorded arguments make no invalid access."};
inline constexpr Message<> base_from_emulation{
    "emulation.base", DiagnosticKind::evidence,
    "In every emulated thread, the address is an offset from the same argument."};

// A crash file

inline constexpr Message<Count> error_without_dump{
    "crash_file.error_without_dump", DiagnosticKind::cause,
    "A kernel raised an exception, and the job received CUDA error {0}."};
inline constexpr Message<> driver_wrote_no_dump{
    "crash_file.driver_wrote_no_dump", DiagnosticKind::evidence,
    "The driver wrote no core dump, so there are no registers or device stacks."};
inline constexpr Message<> driver_dumps_disabled{
    "crash_file.driver_dumps_disabled", DiagnosticKind::evidence,
    "The driver's core dumps were disabled, so there are no registers or device stacks."};
inline constexpr Message<> thread_from_assert_message{"crash_file.thread_from_assert_message", DiagnosticKind::evidence,
                                                      "The thread is the first that printed the assert's message."};
inline constexpr Message<DataAddress> page_from_kernel_log{
    "crash_file.page_from_kernel_log", DiagnosticKind::evidence,
    "The kernel log (Xid 31) gives only the 4 KiB page of the address, {0}. Distances are measured from that."};
inline constexpr Message<> only_pending_launch{
    "crash_file.only_pending_launch", DiagnosticKind::evidence,
    "Of the launches since the last successful synchronization, only those from this line fit the fault."};
inline constexpr Message<> enable_driver_dumps{
    "crash_file.enable_driver_dumps", DiagnosticKind::next_step,
    "With the driver's core dumps enabled, the report gives the kernel, the thread and the address."};
inline constexpr Message<> use_launch_blocking{"crash_file.use_launch_blocking", DiagnosticKind::next_step,
                                               "With CUDA_LAUNCH_BLOCKING=1, only one launch is pending at the fault."};

}  // namespace gpucore::messages
