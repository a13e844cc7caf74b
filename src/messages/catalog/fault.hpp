// The messages of the faults that are not an invalid memory access.
#pragma once

#include "messages/message.hpp"

namespace gpucore::messages {

// Attribution

inline constexpr Message<> only_participant{"fault.only_participant", DiagnosticKind::evidence,
                                            "No other thread of its warp executed the instruction."};
inline constexpr Message<> lanes_indistinguishable{
    "fault.lanes_indistinguishable", DiagnosticKind::evidence,
    "The dump flags the whole warp, and nothing in its registers tells the lanes apart."};
inline constexpr Message<> code_not_dumped{"fault.code_not_dumped", DiagnosticKind::evidence,
                                           "The dump flags the whole warp, and lacks the code at which it faulted."};
inline constexpr Message<> instruction_not_decoded{
    "fault.instruction_not_decoded", DiagnosticKind::evidence,
    "The dump flags the whole warp, and gpucore cannot decode the faulting instruction."};
inline constexpr Message<Count> architecture_not_supported{
    "fault.architecture_not_supported", DiagnosticKind::evidence,
    "The dump flags the whole warp, and this version of gpucore cannot decode the instructions of sm_{0}."};
inline constexpr Message<> no_error_pc{
    "fault.no_error_pc", DiagnosticKind::evidence,
    "The dump flags the whole warp, and does not say at which instruction it faulted."};
inline constexpr Message<SourceLocation> stop_location{"fault.stop_location", DiagnosticKind::evidence,
                                                       "It stopped at {0}, which is usually just after the fault."};
inline constexpr Message<Dim3> target_block{"fault.target_block", DiagnosticKind::evidence,
                                            "The block that it addressed was {0}."};
inline constexpr Message<> run_synccheck{"fault.run_synccheck", DiagnosticKind::next_step,
                                         "Run the job under compute-sanitizer --tool synccheck."};
inline constexpr Message<> run_memcheck{
    "fault.run_memcheck", DiagnosticKind::next_step,
    "Run the job under compute-sanitizer --tool memcheck, which stops at the first invalid access."};

// An exited warp

inline constexpr Message<> address_in_absent_warp{"fault.address_in_absent_warp", DiagnosticKind::location,
                                                  "the warp whose registers held it is not in the dump"};
inline constexpr Message<> warp_unreadable{
    "fault.warp_unreadable", DiagnosticKind::evidence,
    "The faulting warp is in the part of the dump that is truncated or corrupt."};
inline constexpr Message<> warp_exited{
    "fault.warp_exited", DiagnosticKind::evidence,
    "The faulting warp is not in the dump: a warp can exit before its fault is reported. Only its SM kept the "
    "exception, and the warps that are in the dump did not raise it."};
inline constexpr Message<> make_errors_visible{"fault.make_errors_visible", DiagnosticKind::next_step,
                                               "Build with -Xptxas --make-errors-visible-at-exit, which keeps the warp "
                                               "until its fault is reported, or run the job under compute-sanitizer."};

// Traps, driver calls and rejected instructions

inline constexpr Message<> trap_stops_warp{
    "fault.trap_stops_warp", DiagnosticKind::evidence,
    "A trap stops its warp at once, and the threads named were the ones executing it."};
inline constexpr Message<> fault_in_driver_call{
    "fault.fault_in_driver_call", DiagnosticKind::cause,
    "The fault is inside a call into the driver, such as printf, malloc or free. Check its arguments: the usual causes "
    "are an invalid string for %s, and an invalid pointer for free."};
inline constexpr Message<> only_driver_caller{"fault.only_driver_caller", DiagnosticKind::evidence,
                                              "It is the only thread of its warp that is in such a call."};
inline constexpr Message<DataAddress, Count> mask_excludes_lane{
    "fault.mask_excludes_lane", DiagnosticKind::cause,
    "The GPU rejected the instruction because the lane mask, {0}, excludes the calling lane, {1}."};
inline constexpr Message<Count> invalid_barrier_thread_count{
    "fault.invalid_barrier_thread_count", DiagnosticKind::cause,
    "The GPU rejected the instruction because the barrier's thread count, {0}, is not a multiple of 32."};
inline constexpr Message<Count> invalid_barrier_id{
    "fault.invalid_barrier_id", DiagnosticKind::cause,
    "The GPU rejected the instruction because there is no barrier {0}: a block has barriers 0 to 15."};
inline constexpr Message<> executed_with_operand{"fault.executed_with_operand", DiagnosticKind::evidence,
                                                 "The threads named executed the instruction with that operand."};
inline constexpr Message<> texture_unmapped{
    "fault.texture_unmapped", DiagnosticKind::cause,
    "A texture or surface access went to memory that is not mapped. Its coordinates are bounded by the object, so the "
    "object is destroyed or invalid, or its memory was freed or is smaller than it says."};
inline constexpr Message<> check_texture_lifetime{
    "fault.check_texture_lifetime", DiagnosticKind::next_step,
    "Check where the texture or surface object is created, and that its memory outlives this kernel."};
inline constexpr Message<> tensor_copy_rejected{"fault.tensor_copy_rejected", DiagnosticKind::cause,
                                                "The GPU rejected a tensor (TMA) copy: its tensor map is invalid, or "
                                                "does not fit the copy's dimensions, coordinates or shared memory."};
inline constexpr Message<> check_tensor_map_encoding{
    "fault.check_tensor_map_encoding", DiagnosticKind::next_step,
    "Check that cuTensorMapEncode succeeded for this map, and that the kernel gets the map as a const "
    "__grid_constant__ argument or from global memory."};

// Clusters

inline constexpr Message<> only_remote_access{
    "fault.only_remote_access", DiagnosticKind::evidence,
    "The line shown has the kernel's only access to another block's shared memory."};
inline constexpr Message<> executed_remote_access{
    "fault.executed_remote_access", DiagnosticKind::evidence,
    "The threads named executed an access to a block that is no longer resident."};
inline constexpr Message<Count> cluster_rank_absent{"fault.cluster_rank_absent", DiagnosticKind::evidence,
                                                    "The block of rank {0} in its cluster is not resident."};

// Calls

inline constexpr Message<> call_rejected{
    "fault.call_rejected", DiagnosticKind::cause,
    "A call went through a function pointer that is null, or at which no device function starts."};
inline constexpr Message<> call_through_null{"fault.call_through_null", DiagnosticKind::cause,
                                             "A call went through a function pointer that is null."};
inline constexpr Message<DataAddress> call_through_invalid_pointer{
    "fault.call_through_invalid_pointer", DiagnosticKind::cause,
    "A call went through the function pointer {0}, which is no device function."};
inline constexpr Message<DataAddress, DataAddress> call_through_invalid_offset{
    "fault.call_through_invalid_offset", DiagnosticKind::cause,
    "A call went through the function pointer {0}, which is no device function, and reached {1}."};
inline constexpr Message<DataAddress> jump_to_no_code{
    "fault.jump_to_no_code", DiagnosticKind::cause,
    "The thread jumped to {0}, where there is no code, as a return does after a local array has been overrun."};
inline constexpr Message<> stopped_at_pointer{"fault.stopped_at_pointer", DiagnosticKind::evidence,
                                              "The threads named hold that pointer, and stopped at its target."};
inline constexpr Message<> stopped_at_target{"fault.stopped_at_target", DiagnosticKind::evidence,
                                             "The threads named stopped at that address."};
inline constexpr Message<> check_function_pointer{
    "fault.check_function_pointer", DiagnosticKind::next_step,
    "Check where the pointer comes from. The address of a host function, and the virtual functions of an object "
    "constructed on the host, cannot be called on the device."};
inline constexpr Message<> enable_stack_protector{
    "fault.enable_stack_protector", DiagnosticKind::next_step,
    "Run under compute-sanitizer, or build with --device-stack-protector=true."};

// Stack overflow

inline constexpr Message<Count, SymbolName, Phrase> recursion_overflow{
    "fault.recursion_overflow", DiagnosticKind::cause, "The stack overflowed after {0} nested calls of {1}{2}."};
inline constexpr Message<SymbolName, Count, Phrase> frame_overflow{
    "fault.frame_overflow", DiagnosticKind::cause, "The stack overflowed in {0}, at a call depth of {1}{2}."};
inline constexpr Message<Count> with_frame_size{"fault.with_frame_size", DiagnosticKind::phrase,
                                                ", with frames of {0:byte}"};
inline constexpr Message<DataAddress> lowest_stack_pointer{"fault.lowest_stack_pointer", DiagnosticKind::evidence,
                                                           "Its stack pointer, {0}, is the lowest in its warp."};
inline constexpr Message<> check_recursion{
    "fault.check_recursion", DiagnosticKind::next_step,
    "Check that the recursion ends. If it does, raise the limit with cudaDeviceSetLimit(cudaLimitStackSize, BYTES)."};
inline constexpr Message<> raise_stack_limit{"fault.raise_stack_limit", DiagnosticKind::next_step,
                                             "Raise the limit with cudaDeviceSetLimit(cudaLimitStackSize, BYTES)."};

}  // namespace gpucore::messages
