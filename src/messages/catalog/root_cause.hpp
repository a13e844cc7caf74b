// The locations and root causes of an invalid memory access.
#pragma once

#include "messages/message.hpp"

namespace gpucore::messages {

// A cause is an observation, followed by every root cause that fits it.

inline constexpr Message<Phrase, Phrase> single_cause{"memory.single_cause", DiagnosticKind::cause, "{0}: {1}."};
inline constexpr Message<Phrase, Phrase, Phrase> ranked_causes{"memory.ranked_causes", DiagnosticKind::cause,
                                                               "{0}. Most likely {1}; otherwise {2}."};
inline constexpr Message<Phrase, Phrase> either_cause{"memory.either_cause", DiagnosticKind::phrase, "{0}, or {1}"};
inline constexpr Message<> buffer_was_freed{"memory.buffer_was_freed", DiagnosticKind::phrase,
                                            "the buffer was freed before the kernel ran"};
inline constexpr Message<> index_is_invalid{"memory.index_is_invalid", DiagnosticKind::phrase,
                                            "an index or offset is invalid"};
inline constexpr Message<> index_overflowed{"memory.index_overflowed", DiagnosticKind::phrase,
                                            "an index overflowed a 32-bit integer"};
inline constexpr Message<> buffer_is_too_small{"memory.buffer_is_too_small", DiagnosticKind::phrase,
                                               "the accesses overrun a buffer that is too small for them"};
inline constexpr Message<> pointer_is_misaligned{"memory.pointer_is_misaligned", DiagnosticKind::phrase,
                                                 "the pointer is misaligned"};
inline constexpr Message<> pointer_is_to_host{"memory.pointer_is_to_host", DiagnosticKind::phrase,
                                              "a host pointer was used on the device"};
inline constexpr Message<> pointer_is_null{"memory.pointer_is_null", DiagnosticKind::phrase, "the pointer is null"};
inline constexpr Message<> pointer_is_invalid{"memory.pointer_is_invalid", DiagnosticKind::phrase,
                                              "the pointer is corrupt or belongs to a GPU without peer access"};
inline constexpr Message<> pointer_is_of_other_space{"memory.pointer_is_of_other_space", DiagnosticKind::phrase,
                                                     "the pointer is of another address space"};
inline constexpr Message<> synchronization_is_missing{"memory.synchronization_is_missing", DiagnosticKind::phrase,
                                                      "a synchronization is missing"};

// Observations

inline constexpr Message<> the_address{"memory.the_address", DiagnosticKind::phrase, "The address"};
inline constexpr Message<Phrase> the_address_at{"memory.the_address_at", DiagnosticKind::phrase, "The address, {0},"};
inline constexpr Message<DataAddress> lowest_faulting_address{"memory.lowest_faulting_address", DiagnosticKind::phrase,
                                                              "The lowest invalid address of the faulting warps, {0},"};
inline constexpr Message<SymbolName> named_argument{"memory.named_argument", DiagnosticKind::phrase,
                                                    "The argument {0}"};
inline constexpr Message<> unnamed_pointer{"memory.unnamed_pointer", DiagnosticKind::phrase, "The kernel's pointer"};
inline constexpr Message<Phrase, Phrase> address_is{"memory.address_is", DiagnosticKind::phrase, "{0} is {1}"};
inline constexpr Message<Phrase, Phrase> points_into{"memory.points_into", DiagnosticKind::phrase,
                                                     "{0} points into {1}"};
inline constexpr Message<Phrase, Phrase> proved_host_pointer{"memory.proved_host_pointer", DiagnosticKind::phrase,
                                                             "{0} points into {1}, as the CPU core proves"};
inline constexpr Message<Phrase> pointer_unmapped{"memory.pointer_unmapped", DiagnosticKind::phrase,
                                                  "{0} itself points at unmapped memory"};
inline constexpr Message<Phrase> pointer_in_faulting_page{"memory.pointer_in_faulting_page", DiagnosticKind::phrase,
                                                          "{0} itself points into the page that faulted"};
inline constexpr Message<Phrase, DataValue, Count> wrapped_signed_index{
    "memory.wrapped_signed_index", DiagnosticKind::phrase,
    "{0} is where index {1} of {2}-byte elements lands if it wraps in a 32-bit int"};
inline constexpr Message<Phrase, DataValue, Count> negative_index_as_unsigned{
    "memory.negative_index_as_unsigned", DiagnosticKind::phrase,
    "{0} is where index {1} of {2}-byte elements lands in an unsigned 32-bit type"};
inline constexpr Message<SymbolName, Phrase> far_from_other_lanes{
    "memory.far_from_other_lanes", DiagnosticKind::phrase,
    "The other lanes accessed {0}, and this address would be {1}"};
inline constexpr Message<Phrase, DataSize> below_pointer{"memory.below_pointer", DiagnosticKind::phrase,
                                                         "{0} is {1} below its pointer"};
inline constexpr Message<Phrase, DataSize> farther_than_any_buffer{
    "memory.farther_than_any_buffer", DiagnosticKind::phrase,
    "{0} is {1} from its pointer, farther than any buffer extends"};
inline constexpr Message<Phrase, DataSize> outside_buffer{
    "memory.outside_buffer", DiagnosticKind::phrase,
    "{0} is {1} from its pointer and outside that buffer, since the driver's own memory lies between them"};
inline constexpr Message<Phrase> buffer_mapped_elsewhere{"memory.buffer_mapped_elsewhere", DiagnosticKind::phrase,
                                                         "{0} faulted, though other parts of the buffer are mapped"};
inline constexpr Message<Phrase> may_be_inside_buffer{"memory.may_be_inside_buffer", DiagnosticKind::phrase,
                                                      "{0} faulted, and the dump does not show where the buffer ends"};
inline constexpr Message<Phrase> unknown_offset{"memory.unknown_offset", DiagnosticKind::phrase,
                                                "{0} plus an unknown offset is not mapped"};
inline constexpr Message<> fill_pattern{
    "memory.fill_pattern", DiagnosticKind::cause,
    "The address repeats one byte: the pointer was read from memory that was filled with that byte."};
inline constexpr Message<> outside_address_space{"memory.outside_address_space", DiagnosticKind::phrase,
                                                 "The address is above the address space of the process"};
inline constexpr Message<> low_address{"memory.low_address", DiagnosticKind::phrase,
                                       "The address is below all device memory"};
inline constexpr Message<> untraced_address{"memory.untraced_address", DiagnosticKind::phrase,
                                            "The address cannot be traced to an argument"};
inline constexpr Message<Phrase, Phrase> falls_in_window{
    "memory.falls_in_window", DiagnosticKind::phrase,
    "The address, {0}, is far outside that buffer, and falls in the window of {1} memory by chance"};

// Causes that need no alternatives

inline constexpr Message<Phrase> argument_is_null{"memory.argument_is_null", DiagnosticKind::cause, "{0} is null."};
inline constexpr Message<DataValue> address_near_null{
    "memory.address_near_null", DiagnosticKind::cause,
    "The address is at offset {0} from null: a member or element of a null pointer."};
inline constexpr Message<Count, DataSize> misaligned_argument{
    "memory.misaligned_argument", DiagnosticKind::cause,
    "The access needs {0}-byte alignment, and its address is misaligned by {1}: the kernel's argument is itself not "
    "aligned for it."};
inline constexpr Message<Count, DataSize> misaligned_offset{
    "memory.misaligned_offset", DiagnosticKind::cause,
    "The access needs {0}-byte alignment, and its address is misaligned by {1}: a pointer was probably cast to a wider "
    "type than its offset or pitch allows."};
inline constexpr Message<Count, DataSize> misaligned_pointer{
    "memory.misaligned_pointer", DiagnosticKind::cause,
    "The access needs {0}-byte alignment, and its address is misaligned by {1}. Most likely a pointer was cast to a "
    "wider type than its offset allows; otherwise it is corrupt."};
inline constexpr Message<Phrase> unsupported_space{
    "memory.unsupported_space", DiagnosticKind::cause,
    "A pointer to {0} memory was given to an instruction that cannot access that space."};
inline constexpr Message<> host_vtable{"memory.host_vtable", DiagnosticKind::cause,
                                       "A virtual call read the object's vtable at a host address: the object was "
                                       "constructed on the host and copied to the device."};
inline constexpr Message<> invalid_vtable{
    "memory.invalid_vtable", DiagnosticKind::cause,
    "A virtual call faulted while reading the object's vtable. Most likely the object was constructed on the host and "
    "copied to the device; otherwise it is corrupt or was never constructed."};
inline constexpr Message<> mapped_on_some_device{"memory.mapped_on_some_device", DiagnosticKind::cause,
                                                 "Every lane's address is mapped, but the dump does not say on which "
                                                 "GPU: the memory may belong to one without peer access."};
inline constexpr Message<> access_unmapped{"memory.access_unmapped", DiagnosticKind::cause,
                                           "The access went to memory that is not mapped."};
inline constexpr Message<> access_misaligned{"memory.access_misaligned", DiagnosticKind::cause,
                                             "The access's address is not a multiple of its size."};
inline constexpr Message<> access_outside_window{
    "memory.access_outside_window", DiagnosticKind::cause,
    "The access went outside the shared, local or constant memory that it may use."};
inline constexpr Message<> access_wrong_space{"memory.access_wrong_space", DiagnosticKind::cause,
                                              "The access went to an address space that the instruction cannot use."};

// Locations

inline constexpr Message<SymbolName, DataValue> array_element{"memory.array_element", DiagnosticKind::location,
                                                              "{0}[{1}]"};
inline constexpr Message<SymbolName> pointer_itself{"memory.pointer_itself", DiagnosticKind::location, "{0}"};
inline constexpr Message<SymbolName, DataValue> bytes_above_pointer{"memory.bytes_above_pointer",
                                                                    DiagnosticKind::location, "{0} + {1} bytes"};
inline constexpr Message<SymbolName, DataValue> bytes_below_pointer{"memory.bytes_below_pointer",
                                                                    DiagnosticKind::location, "{0} - {1} bytes"};
inline constexpr Message<Phrase> from_nearest_argument{"memory.from_nearest_argument", DiagnosticKind::location,
                                                       "{0} (the nearest pointer argument)"};
inline constexpr Message<> not_mapped{"memory.not_mapped", DiagnosticKind::location, "in no mapped memory"};
inline constexpr Message<> probably_not_mapped{"memory.probably_not_mapped", DiagnosticKind::location,
                                               "probably not mapped"};
inline constexpr Message<Phrase> in_region{"memory.in_region", DiagnosticKind::location, "in {0}"};
inline constexpr Message<> across_mapping_end{"memory.across_mapping_end", DiagnosticKind::location,
                                              "across the end of mapped memory"};
inline constexpr Message<> at_mapping_end{"memory.at_mapping_end", DiagnosticKind::location,
                                          "the first byte past mapped memory"};
inline constexpr Message<DataSize> past_mapping{"memory.past_mapping", DiagnosticKind::location,
                                                "{0} past mapped memory"};
inline constexpr Message<DataSize> before_mapping{"memory.before_mapping", DiagnosticKind::location,
                                                  "{0} before mapped memory"};
inline constexpr Message<> across_page_boundary{"memory.across_page_boundary", DiagnosticKind::location,
                                                "just across a 2 MiB page boundary from the other lanes"};
inline constexpr Message<> at_page_start{"memory.at_page_start", DiagnosticKind::location,
                                         "at the start of a 2 MiB page, where a mapping can end"};
inline constexpr Message<DataSize> misaligned_by{"memory.misaligned_by", DiagnosticKind::location, "misaligned by {0}"};
inline constexpr Message<Phrase> in_space{"memory.in_space", DiagnosticKind::location, "in {0} memory"};
inline constexpr Message<Phrase> in_window{"memory.in_window", DiagnosticKind::location, "in the window of {0} memory"};
inline constexpr Message<Count, Count> in_missing_rank{
    "memory.in_missing_rank", DiagnosticKind::location,
    "in the shared memory of rank {0} of a cluster of {1}, which has no such block"};
inline constexpr Message<DataSize> before_shared{"memory.before_shared", DiagnosticKind::location,
                                                 "{0} before the block's shared memory"};
inline constexpr Message<DataValue> at_shared_offset{"memory.at_shared_offset", DiagnosticKind::location,
                                                     "at offset {0} of shared memory, past all that the block has"};
inline constexpr Message<Phrase> across_shared_end{"memory.across_shared_end", DiagnosticKind::location,
                                                   "across the end of {0}"};
inline constexpr Message<Phrase> at_shared_end{"memory.at_shared_end", DiagnosticKind::location,
                                               "the first byte past {0}"};
inline constexpr Message<DataSize, Phrase> past_shared{"memory.past_shared", DiagnosticKind::location, "{0} past {1}"};
inline constexpr Message<Count> shared_size{"memory.shared_size", DiagnosticKind::phrase,
                                            "the block's shared memory ({0:byte})"};
inline constexpr Message<Count, Count> shared_size_with_reserve{
    "memory.shared_size_with_reserve", DiagnosticKind::phrase,
    "the block's shared memory ({0:byte}, of which the driver reserves {1})"};
inline constexpr Message<DataSize> below_stack_pointer{
    "memory.below_stack_pointer", DiagnosticKind::location,
    "{0} below the thread's stack pointer, outside its local memory"};
inline constexpr Message<DataSize> above_stack_pointer{
    "memory.above_stack_pointer", DiagnosticKind::location,
    "{0} above the thread's stack pointer, outside its local memory"};
inline constexpr Message<DataValue> past_parameter_bank{
    "memory.past_parameter_bank", DiagnosticKind::location,
    "at offset {0} of the constant bank of the arguments, past its end"};
inline constexpr Message<DataValue, Count> past_constant_bank{"memory.past_constant_bank", DiagnosticKind::location,
                                                              "at offset {0} of constant bank {1}, past its end"};
inline constexpr Message<> space_global{"memory.space_global", DiagnosticKind::phrase, "__global__"};
inline constexpr Message<> space_shared{"memory.space_shared", DiagnosticKind::phrase, "__shared__"};
inline constexpr Message<> space_local{"memory.space_local", DiagnosticKind::phrase, "__local__"};
inline constexpr Message<> space_constant{"memory.space_constant", DiagnosticKind::phrase, "__constant__"};
inline constexpr Message<> space_generic{"memory.space_generic", DiagnosticKind::phrase, "generic"};

// Evidence and next steps

inline constexpr Message<Count> fault_is_widespread{
    "memory.fault_is_widespread", DiagnosticKind::evidence,
    "Warps on {0:SM} faulted, at least half of those that ran the kernel."};
inline constexpr Message<Count> fault_is_localized{"memory.fault_is_localized", DiagnosticKind::evidence,
                                                   "Of the SMs that ran the kernel, only {0} faulted."};
inline constexpr Message<DataSize> other_warp_valid{
    "memory.other_warp_valid", DiagnosticKind::evidence,
    "Another warp accessed the same buffer {0} lower without faulting, so that part is mapped."};
inline constexpr Message<> malloc_alignment{"memory.malloc_alignment", DiagnosticKind::evidence,
                                            "The pointer's offset in its page is that of a large block from malloc or "
                                            "a CPU tensor; cudaMalloc aligns to 256 bytes."};
inline constexpr Message<> reads_vtable{
    "memory.reads_vtable", DiagnosticKind::evidence,
    "The instruction reads a function pointer for an indirect call, as a virtual call reads the object's vtable."};
inline constexpr Message<> copy_to_device{
    "memory.copy_to_device", DiagnosticKind::next_step,
    "Copy the data to memory from cudaMalloc, or allocate it with cudaMallocManaged or cudaMallocHost."};
inline constexpr Message<> construct_on_device{"memory.construct_on_device", DiagnosticKind::next_step,
                                               "Construct the object in a kernel, with placement new."};
inline constexpr Message<> use_64_bit_index{
    "memory.use_64_bit_index", DiagnosticKind::next_step,
    "If the index is a product, compute it in 64 bits: cast to int64_t or size_t before multiplying."};
inline constexpr Message<> check_dynamic_shared_size{
    "memory.check_dynamic_shared_size", DiagnosticKind::next_step,
    "If the kernel uses dynamic shared memory, check the size that its launch requests."};

// Tensor (TMA) copies

inline constexpr Message<Phrase> tensor_copy_faulted{"memory.tensor_copy_faulted", DiagnosticKind::phrase,
                                                     "A tensor (TMA) copy faulted {0}"};
inline constexpr Message<DataAddress, Phrase> in_tensor{"memory.in_tensor", DiagnosticKind::location,
                                                        "in the tensor at {0}, through the tensor map {1}"};
inline constexpr Message<DataAddress> tensor_map_not_dumped{"memory.tensor_map_not_dumped", DiagnosticKind::location,
                                                            "the tensor map at {0} is not in the dump"};
inline constexpr Message<SymbolName> map_in_argument{"memory.map_in_argument", DiagnosticKind::phrase, "in {0}"};
inline constexpr Message<SymbolName, Count> map_inside_argument{"memory.map_inside_argument", DiagnosticKind::phrase,
                                                                "at {0}+{1}"};
inline constexpr Message<Count> map_in_bank{"memory.map_in_bank", DiagnosticKind::phrase, "in constant bank {0}"};
inline constexpr Message<DataAddress> map_in_global{"memory.map_in_global", DiagnosticKind::phrase, "at {0}"};
inline constexpr Message<Phrase, Count, DataSize, Phrase> tensor_shape{
    "memory.tensor_shape", DiagnosticKind::evidence,
    "The map describes {0} elements of {1:byte}, over {2}, in boxes of {3}."};
inline constexpr Message<Phrase, Phrase, DataAddress, DataAddress> tensor_box{
    "memory.tensor_box", DiagnosticKind::evidence, "{0} is of the box at ({1}), whose rows lie from {2} to {3}."};
inline constexpr Message<> this_copy{"memory.this_copy", DiagnosticKind::phrase, "The copy"};
inline constexpr Message<> last_copy{"memory.last_copy", DiagnosticKind::phrase,
                                     "The instruction's last copy, which may follow the one that faulted,"};
inline constexpr Message<DataValue> tuple_item{"memory.tuple_item", DiagnosticKind::phrase, "{0}"};
inline constexpr Message<Phrase, Phrase> tuple_product{"memory.tuple_product", DiagnosticKind::phrase, "{0} x {1}"};
inline constexpr Message<Phrase, Phrase> tuple_sequence{"memory.tuple_sequence", DiagnosticKind::phrase, "{0}, {1}"};

}  // namespace gpucore::messages
