// The findings of a triage: jobs, hardware hints and notes.
#pragma once

#include "messages/message.hpp"

namespace gpucore::messages {

// The processes that a finding is about. Hosts are SourceText, so that redaction removes them.
inline constexpr Message<Count> triage_number{"triage.number", DiagnosticKind::phrase, "{0}"};
inline constexpr Message<Count, Count> triage_range{"triage.range", DiagnosticKind::phrase, "{0}-{1}"};
inline constexpr Message<> triage_more_ranges{"triage.more_ranges", DiagnosticKind::phrase, "more"};
inline constexpr Message<Count> triage_rank{"triage.rank", DiagnosticKind::phrase, "Rank {0}"};
inline constexpr Message<Phrase> triage_ranks{"triage.ranks", DiagnosticKind::phrase, "Ranks {0}"};
inline constexpr Message<Count> triage_process{"triage.process", DiagnosticKind::phrase, "Process {0}"};
inline constexpr Message<> triage_one_process{"triage.one_process", DiagnosticKind::phrase, "One process"};
inline constexpr Message<Count> triage_processes{"triage.processes", DiagnosticKind::phrase, "{0} processes"};
inline constexpr Message<Phrase, Count> triage_of_rank{"triage.of_rank", DiagnosticKind::phrase, "{0} of rank {1}"};
inline constexpr Message<Phrase, Phrase> triage_of_ranks{"triage.of_ranks", DiagnosticKind::phrase, "{0} of ranks {1}"};
inline constexpr Message<Phrase, SourceText> triage_on_host{"triage.on_host", DiagnosticKind::phrase, "{0} on {1}"};

// Where they stopped.
inline constexpr Message<SymbolName> triage_kernel{"triage.kernel", DiagnosticKind::phrase, "{0}"};
inline constexpr Message<SourceLocation> triage_location{"triage.location", DiagnosticKind::phrase, "{0}"};
inline constexpr Message<SymbolName, SourceLocation> triage_kernel_at{"triage.kernel_at", DiagnosticKind::phrase,
                                                                      "{0} at {1}"};
inline constexpr Message<Phrase> triage_in_kernel{"triage.in_kernel", DiagnosticKind::phrase, "in {0}"};
inline constexpr Message<> triage_in_unknown_kernel{"triage.in_unknown_kernel", DiagnosticKind::phrase,
                                                    "in an unknown kernel"};
inline constexpr Message<> triage_no_kernel{"triage.no_kernel", DiagnosticKind::phrase, "with no kernel running"};
inline constexpr Message<Phrase, SourceLocation> triage_launched_at{"triage.launched_at", DiagnosticKind::phrase,
                                                                    "{0}, launched at {1}"};

// The findings of one job.
inline constexpr Message<Phrase, SymbolName, Phrase> triage_faulted{"triage.faulted", DiagnosticKind::finding,
                                                                    "{0} faulted: {1} {2}."};
inline constexpr Message<Phrase, Count, Phrase> triage_waiting{"triage.waiting", DiagnosticKind::finding,
                                                               "{0} did not fault, and {1:was|were} only waiting {2}."};
inline constexpr Message<Phrase, Count, Phrase> triage_stopped{"triage.stopped", DiagnosticKind::finding,
                                                               "{0} did not fault, and {1:was|were} dumped {2}."};
inline constexpr Message<Phrase, Phrase> triage_outlier{
    "triage.outlier", DiagnosticKind::finding,
    "{0} did not fault, and was dumped {1}, unlike all the others: look there first."};
inline constexpr Message<Phrase, Count, Phrase> triage_fault_unknown{
    "triage.fault_unknown", DiagnosticKind::finding,
    "{0} {1:was|were} dumped {2}, by a driver that does not record every fault."};
inline constexpr Message<Phrase> triage_unreadable_dump{"triage.unreadable_dump", DiagnosticKind::finding,
                                                        "{0} left a dump that cannot be read."};
inline constexpr Message<Phrase> triage_no_dump{"triage.no_dump", DiagnosticKind::finding, "{0} left no dump."};
inline constexpr Message<Phrase, Count> triage_no_dump_of_unknown_size{
    "triage.no_dump_of_unknown_size", DiagnosticKind::finding,
    "{0} left no dump; nor did any above {1}, if the job had more."};
inline constexpr Message<Phrase> triage_shared_rank{
    "triage.shared_rank", DiagnosticKind::finding,
    "{0} left several dumps, from workers that one task forked or from separate attempts with one job id."};

// Hardware hints.
inline constexpr Message<SourceText> triage_host{"triage.host", DiagnosticKind::phrase, "host {0}"};
inline constexpr Message<SymbolName, SourceText> triage_gpu{"triage.gpu", DiagnosticKind::phrase,
                                                            "the GPU at PCI {0} of {1}"};
inline constexpr Message<Count, Phrase> triage_hardware{
    "triage.hardware", DiagnosticKind::finding,
    "{0} unrelated kernels faulted on {1} and nowhere else, which suggests hardware. Look for Xid and ECC errors "
    "there, with dmesg and nvidia-smi -q."};

// Notes.
inline constexpr Message<> triage_unlocated_fault{
    "triage.unlocated_fault", DiagnosticKind::notice,
    "The kernel and the launch of its fault are unknown, so its signature does not identify one bug"};
inline constexpr Message<Count, Phrase> triage_missing_shards{
    "triage.missing_shards", DiagnosticKind::notice,
    "This result is incomplete: of {0} shards, nothing came from {1}."};
inline constexpr Message<Count> triage_unknown_ranks{
    "triage.unknown_ranks", DiagnosticKind::notice,
    "The rank and job of {0:dump} with no fault are unknown. A process that only waits for one that faulted leaves "
    "such a dump; to identify it, give --name-pattern, the CPU cores or torchrun's log."};
inline constexpr Message<Count> triage_truncated_groups{
    "triage.truncated_groups", DiagnosticKind::notice,
    "Only truncated dumps are in {0:group}. Such a dump may lack part of its signature, and belong to another group."};
inline constexpr Message<Count> triage_several_faults{
    "triage.several_faults", DiagnosticKind::notice,
    "{0:dump} {0:has|have} several distinct faults, and {0:is|are} counted in the group of each."};
inline constexpr Message<FilePath, SourceText> triage_unreadable_core{"triage.unreadable_core", DiagnosticKind::notice,
                                                                      "The CPU core {0} cannot be read: {1}."};
inline constexpr Message<Count> triage_unpaired_cores{"triage.unpaired_cores", DiagnosticKind::notice,
                                                      "No dump was found for {0:CPU core}."};

}  // namespace gpucore::messages
