// The messages of the queries on a crash: how the selected thread relates to the fault, and the notes on a result.
#pragma once

#include "messages/message.hpp"

namespace gpucore::messages {

// The selected thread

inline constexpr Message<> thread_faulted{"query.thread_faulted", DiagnosticKind::phrase, "the faulting thread"};
inline constexpr Message<> thread_likely_faulted{"query.thread_likely_faulted", DiagnosticKind::phrase,
                                                 "likely the faulting thread"};
inline constexpr Message<> thread_is_candidate{"query.thread_is_candidate", DiagnosticKind::phrase,
                                               "it may be the faulting thread, but the dump does not say"};
inline constexpr Message<> thread_is_valid{"query.thread_is_valid", DiagnosticKind::phrase,
                                           "in a faulting warp, but it did not fault"};
inline constexpr Message<> thread_not_involved{"query.thread_not_involved", DiagnosticKind::phrase,
                                               "in a faulting warp, but it did not execute the faulting instruction"};
inline constexpr Message<> thread_in_fault_free_dump{"query.thread_in_fault_free_dump", DiagnosticKind::phrase,
                                                     "the dump records no fault"};
inline constexpr Message<> thread_outlived_fault{"query.thread_outlived_fault", DiagnosticKind::phrase,
                                                 "it is in another warp: the faulting warp had exited"};
inline constexpr Message<> thread_in_other_warp{"query.thread_in_other_warp", DiagnosticKind::phrase,
                                                "no exception is recorded for its warp"};

// Disassembly

inline constexpr Message<DataAddress, Count> outer_frame_listed{
    "query.outer_frame_listed", DiagnosticKind::notice,
    "The dump has no code at frame 0's PC, {0}, so this is frame {1}."};
inline constexpr Message<> no_thread_listed{"query.no_thread_listed", DiagnosticKind::notice,
                                            "The faulting warp had exited, so no thread is shown."};
inline constexpr Message<SourceLocation> stopped_in_other_function{
    "query.stopped_in_other_function", DiagnosticKind::notice, "The thread ran on, and stopped at {0}."};
inline constexpr Message<Count> undecoded_instructions{
    "query.undecoded_instructions", DiagnosticKind::notice,
    "{0:instruction} could not be decoded. Where nvdisasm is on PATH, it supplies those that it knows."};

// Extraction

inline constexpr Message<> no_cubin_to_extract{"query.no_cubin_to_extract", DiagnosticKind::notice,
                                               "The dump holds no cubin to extract."};
inline constexpr Message<> only_relocated_cubins{
    "query.only_relocated_cubins", DiagnosticKind::notice,
    "The dump has the code only as it was loaded, which NVIDIA's tools can reject. A dump made without "
    "skip_nonrelocated_elf_images has it as it was built too."};
inline constexpr Message<> no_ptx_to_extract{"query.no_ptx_to_extract", DiagnosticKind::notice,
                                             "There is no PTX: a cubin keeps it only if built with -lineinfo or -G."};

// Memory

inline constexpr Message<> memory_map_incomplete{
    "query.memory_map_incomplete", DiagnosticKind::notice,
    "The dump lacks global memory, or part of it, so an address that is not listed may have been mapped."};
inline constexpr Message<> memory_map_lacks_shared{"query.memory_map_lacks_shared", DiagnosticKind::notice,
                                                   "It holds no shared memory."};
inline constexpr Message<> memory_map_lacks_local{"query.memory_map_lacks_local", DiagnosticKind::notice,
                                                  "It holds no local memory."};
inline constexpr Message<DataAddress, SourceText> array_unreadable{"query.array_unreadable", DiagnosticKind::notice,
                                                                   "Nothing can be read at {0}: {1}."};

}  // namespace gpucore::messages
