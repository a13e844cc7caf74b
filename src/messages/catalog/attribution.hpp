// The evidence for the lanes and the address of an invalid memory access.
#pragma once

#include "messages/message.hpp"

namespace gpucore::messages {

// Why a lane is faulting

inline constexpr Message<DataSize, Phrase, DataSize> outlier_among_known{
    "attribution.outlier_among_known", DiagnosticKind::evidence,
    "Its address is at least {0} from {1}, while the rest stay within {2}."};
inline constexpr Message<DataSize, Phrase> outlier_among_partial{
    "attribution.outlier_among_partial", DiagnosticKind::evidence,
    "Its address is at least {0} from {1}, and no other lane's is known to be nearly as far."};
inline constexpr Message<> origin_base{"attribution.origin_base", DiagnosticKind::phrase,
                                       "the argument that it was computed from"};
inline constexpr Message<> origin_arguments{"attribution.origin_arguments", DiagnosticKind::phrase,
                                            "the arguments and the other lanes"};
inline constexpr Message<DataSize> beyond_any_buffer{
    "attribution.beyond_any_buffer", DiagnosticKind::evidence,
    "Its address is at least {0} from the argument that it was computed from, and no buffer is that large."};
inline constexpr Message<> beyond_driver_memory{"attribution.beyond_driver_memory", DiagnosticKind::evidence,
                                                "The driver's own memory lies between its address and the argument "
                                                "that it was computed from, so it is outside that buffer."};
inline constexpr Message<> lowest_page{"attribution.lowest_page", DiagnosticKind::evidence,
                                       "The remaining lanes all indexed one argument, and this one accessed the lowest "
                                       "page. If any is outside the buffer, it is."};
inline constexpr Message<> highest_page{"attribution.highest_page", DiagnosticKind::evidence,
                                        "The remaining lanes all indexed one argument, and this one accessed the "
                                        "highest page. If any is outside the buffer, it is."};
inline constexpr Message<> just_before_base{"attribution.just_before_base", DiagnosticKind::evidence,
                                            "Its address is just before its argument, which starts a 2 MiB page."};
inline constexpr Message<> just_before_indexed_argument{
    "attribution.just_before_indexed_argument", DiagnosticKind::evidence,
    "Its address is just before an argument that starts a 2 MiB page, and most other lanes are above that argument."};
inline constexpr Message<> far_below_base{
    "attribution.far_below_base", DiagnosticKind::evidence,
    "Its address is at least 256 MiB below the argument that it was computed from, and another argument lies between."};
inline constexpr Message<> just_past_page{
    "attribution.just_past_page", DiagnosticKind::evidence,
    "Its address is in the warp's highest page, just past the end of a 2 MiB page."};
inline constexpr Message<> low_word_just_past_page{
    "attribution.low_word_just_past_page", DiagnosticKind::evidence,
    "Only the low words of the addresses are known. By those, it alone is just past the end of a 2 MiB page."};
inline constexpr Message<> outside_memory_map{
    "attribution.outside_memory_map", DiagnosticKind::evidence,
    "Its address is outside the memory map, though that may omit memory of the host and of other GPUs."};
inline constexpr Message<Count, Phrase> all_lanes_same_target{
    "attribution.all_lanes_same_target", DiagnosticKind::evidence,
    "All {0} lanes that executed the instruction accessed the same {1}, so they fault together."};
inline constexpr Message<Count, Phrase> remaining_lanes_same_target{
    "attribution.remaining_lanes_same_target", DiagnosticKind::evidence,
    "All {0} remaining lanes accessed the same {1}, so they fault together."};
inline constexpr Message<> target_page{"attribution.target_page", DiagnosticKind::phrase, "page"};
inline constexpr Message<> target_address{"attribution.target_address", DiagnosticKind::phrase, "address"};
inline constexpr Message<Count> candidates_computed_address{
    "attribution.candidates_computed_address", DiagnosticKind::evidence,
    "All {0} candidate lanes hold an invalid address in one page, computed with no branch between it and the access."};
inline constexpr Message<> only_issuer{"attribution.only_issuer", DiagnosticKind::evidence,
                                       "It is the only lane of its warp that issued the copy."};
inline constexpr Message<> only_remaining_thread{"attribution.only_remaining_thread", DiagnosticKind::evidence,
                                                 "It is the only thread left in its warp."};
inline constexpr Message<> load_returned_zeros{"attribution.load_returned_zeros", DiagnosticKind::evidence,
                                               "Its load returned only zeros, as a load that faults does."};
inline constexpr Message<> atomics_may_be_merged{
    "attribution.atomics_may_be_merged", DiagnosticKind::evidence,
    "The compiler can merge a warp's atomics on one address into one lane's, so others may have the same address."};
inline constexpr Message<> replay_assumptions{"attribution.replay_assumptions", DiagnosticKind::evidence,
                                              "Its address assumes that it went straight from the fault to where it "
                                              "stopped, and that the memory it had read is unchanged."};
inline constexpr Message<> branch_assumed{
    "attribution.branch_assumed", DiagnosticKind::evidence,
    "Whether it executed that access depends on data that is unavailable, but emulation finds no other invalid one."};
inline constexpr Message<> far_below_stack{"attribution.far_below_stack", DiagnosticKind::evidence,
                                           "Its address is more than 64 KiB below its stack pointer."};
inline constexpr Message<> only_invalid_case{
    "attribution.only_invalid_case", DiagnosticKind::evidence,
    "Of the addresses that fit its registers, this is the only one that can raise the exception."};
inline constexpr Message<Phrase> computed_from{"attribution.computed_from", DiagnosticKind::evidence,
                                               "The address was computed from the data loaded at {0}."};
inline constexpr Message<DataAddress> plain_address{"attribution.plain_address", DiagnosticKind::phrase, "{0}"};

// The other lanes

inline constexpr Message<Phrase> other_lanes{"attribution.other_lanes", DiagnosticKind::evidence,
                                             "Of the warp's other lanes, {0}."};
inline constexpr Message<Count> lanes_faulting{"attribution.lanes_faulting", DiagnosticKind::phrase,
                                               "{0} faulted in the same way"};
inline constexpr Message<Count> lanes_aligned{"attribution.lanes_aligned", DiagnosticKind::phrase,
                                              "{0} used an aligned address"};
inline constexpr Message<Count> lanes_in_bounds{"attribution.lanes_in_bounds", DiagnosticKind::phrase,
                                                "{0} stayed within bounds"};
inline constexpr Message<Count> lanes_mapped{"attribution.lanes_mapped", DiagnosticKind::phrase,
                                             "{0} stayed inside mapped memory"};
inline constexpr Message<Count> lanes_loaded_data{"attribution.lanes_loaded_data", DiagnosticKind::phrase,
                                                  "{0} loaded data"};
inline constexpr Message<Count> lanes_not_involved{"attribution.lanes_not_involved", DiagnosticKind::phrase,
                                                   "{0} did not execute the instruction"};
inline constexpr Message<Count> lanes_undecided{"attribution.lanes_undecided", DiagnosticKind::phrase,
                                                "{0} may have faulted too"};

// Why the lane or the address is unknown

inline constexpr Message<Count> participation_unknown{
    "attribution.participation_unknown", DiagnosticKind::evidence,
    "{0:lane} held an invalid address, but which lanes executed the instruction is unknown."};
inline constexpr Message<> first_candidate_shown{"attribution.first_candidate_shown", DiagnosticKind::evidence,
                                                 "The address shown is the first candidate's: all are in one page."};
inline constexpr Message<DataAddress> candidate_address{"attribution.candidate_address", DiagnosticKind::evidence,
                                                        "The first candidate's address is {0}."};
inline constexpr Message<Phrase> addresses_unavailable{"attribution.addresses_unavailable", DiagnosticKind::evidence,
                                                       "The addresses cannot be recovered: {0}."};
inline constexpr Message<> instruction_may_have_repeated{
    "attribution.instruction_may_have_repeated", DiagnosticKind::evidence,
    "The warp may have executed the instruction again since the fault, and its last addresses show nothing wrong."};
inline constexpr Message<> faulting_thread_may_have_exited{
    "attribution.faulting_thread_may_have_exited", DiagnosticKind::evidence,
    "No lane's address stands out, and the faulting thread may have exited since."};
inline constexpr Message<> no_outlier{"attribution.no_outlier", DiagnosticKind::evidence,
                                      "The lanes' addresses are known, but none stands out."};
inline constexpr Message<> issuer_unknown{
    "attribution.issuer_unknown", DiagnosticKind::evidence,
    "The copy is issued once for the whole warp, and nothing shows which thread requested it."};
inline constexpr Message<> invalid_access_unknown{"attribution.invalid_access_unknown", DiagnosticKind::location,
                                                  "it is not known which access was the invalid one"};
inline constexpr Message<> no_invalid_operand{"attribution.no_invalid_operand", DiagnosticKind::location,
                                              "no address of the copy shows what is wrong"};
inline constexpr Message<SourceText> partial_address{"attribution.partial_address", DiagnosticKind::location,
                                                     "though its known digits are {0}"};
inline constexpr Message<> dump_global_memory{
    "attribution.dump_global_memory", DiagnosticKind::next_step,
    "This dump has no global memory, which often settles the thread and the address. To get it, use gpucore run --dump "
    "full, or drop skip_global_memory from CUDA_COREDUMP_GENERATION_FLAGS."};

}  // namespace gpucore::messages
