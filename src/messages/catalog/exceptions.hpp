// The name, meaning and Cause of each exception code.
#pragma once

#include <array>
#include <string_view>

#include "formats/exception_codes.hpp"
#include "gpucore/report.hpp"

namespace gpucore::exceptions {

struct Description {
  ExceptionCode code;
  Cause cause;
  std::string_view name;
  std::string_view meaning;
};

/// Code 0 stands for a trap, which has none. 1, 2, 3, 11, 13, 15 and 16 are retired, but older drivers write them.
inline constexpr auto descriptions = std::to_array<Description>({
    {0, Cause::trap, "trap",
     "The kernel stopped itself with a trap instruction: __trap(), a failed check in a library, or an abort."},
    {1, Cause::illegal_address, "lane illegal address",
     "A thread touched memory that is not mapped. The usual causes are a bad index and freed memory."},
    {2, Cause::stack_overflow, "lane stack overflow",
     "A thread ran out of stack. The usual causes are deep recursion and large local arrays."},
    {3, Cause::stack_overflow, "device hardware stack overflow",
     "The hardware's stack of calls and branches overflowed. The usual cause is deep, divergent recursion."},
    {4, Cause::illegal_instruction, "warp illegal instruction",
     "The GPU refused an instruction. The usual causes are a bad operand of a barrier, shuffle or tensor copy, and a "
     "jump into data."},
    {5, Cause::out_of_range_address, "warp out-of-range address",
     "A thread reached outside its shared or local memory. The usual causes are a bad index, and a launch with too "
     "little dynamic shared memory."},
    {6, Cause::misaligned_address, "warp misaligned address",
     "An address was not a multiple of the access's size. The usual cause is a cast to a wider type, such as float4."},
    {7, Cause::invalid_address_space, "warp invalid address space",
     "An instruction was given memory of a kind that it cannot use, such as an atomic on local memory."},
    {8, Cause::bad_call, "warp invalid PC",
     "The warp jumped to where there is no code. The usual causes are a bad function pointer, a virtual call on an "
     "object made by the host, and an overwritten return address."},
    {9, Cause::stack_overflow, "warp hardware stack overflow",
     "The warp's stack of calls and branches overflowed. The usual cause is deep, divergent recursion."},
    {10, Cause::illegal_address, "device illegal address",
     "The GPU touched memory that is not mapped, and could not tell which warp did it. The usual causes are a bad "
     "index, freed memory and a bad texture or tensor map."},
    {11, Cause::misaligned_address, "lane misaligned address",
     "An address was not a multiple of the access's size. The usual cause is a cast to a wider type."},
    {12, Cause::assertion, "warp assert", "An assert in device code failed."},
    {13, Cause::other, "lane system call error",
     "A call into the device runtime failed. The usual cause is a bad pointer given to free(), or a corrupt heap."},
    {14, Cause::illegal_address, "warp illegal address",
     "A thread touched memory that is not mapped. The usual causes are a bad index, freed memory and a host pointer."},
    {15, Cause::invalid_address_space, "lane non-migratable system atomic",
     "A system-scope atomic addressed managed memory that cannot be migrated to this GPU."},
    {16, Cause::invalid_address_space, "lane unsupported atomic",
     "An atomic was aimed at host or peer memory that does not support it."},
    {17, Cause::out_of_range_address, "cluster out-of-range address",
     "A thread reached outside the shared memory of another block of its cluster. The usual cause is a bad index."},
    {18, Cause::cluster_error, "cluster block not present",
     "A thread touched the shared memory of a block that had exited or not yet started. The usual cause is a missing "
     "cluster.sync() before the first such access, or before the kernel ends."},
    {19, Cause::stack_corruption, "warp stack canary",
     "A function's stack guard was overwritten. The usual cause is a write past the end of a local array."},
    {20, Cause::tensor_memory_error, "warp tensor memory access check",
     "A warp touched tensor memory that it had not allocated, or lanes of it that belong to another warp."},
    {21, Cause::tensor_memory_error, "warp tensor memory leak",
     "A block ended while it still held tensor memory. The usual cause is a path that skips tcgen05.dealloc."},
    {22, Cause::other, "warp call requires a newer driver",
     "The kernel called a device runtime function that this driver lacks. Update the driver, or build with an older "
     "toolkit."},
    {23, Cause::bad_call, "warp misaligned PC",
     "The warp jumped to an address at which no instruction can start. The usual causes are a bad function pointer "
     "and an overwritten return address."},
    {24, Cause::bad_call, "warp PC overflow",
     "The warp jumped outside the address space. The usual causes are a bad function pointer and an overwritten "
     "return address."},
    {25, Cause::illegal_instruction, "warp misaligned register",
     "An instruction named a register pair or quad at an odd place. That points at patched code or a compiler bug."},
    {26, Cause::illegal_instruction, "warp illegal instruction encoding",
     "The warp ran bytes that are no instruction. The usual causes are a jump into data, and overwritten code."},
    {27, Cause::illegal_instruction, "warp illegal instruction parameter",
     "An instruction was given a value that it does not take. The usual causes are a bad barrier count, lane mask or "
     "tensor map."},
    {28, Cause::illegal_instruction, "warp out-of-range register",
     "An instruction named a register that the warp does not own. The usual cause is a wrong setmaxnreg, or a call "
     "through a pointer to a function that needs more registers."},
    {29, Cause::out_of_range_address, "warp invalid constant address",
     "A thread read outside its constant bank. The usual cause is a bad index into a __constant__ array or an "
     "argument."},
    {30, Cause::illegal_address, "warp MMU fault",
     "A thread touched memory that is not mapped, or wrote to read-only memory. The usual causes are a bad index, "
     "freed memory and a host pointer."},
    {31, Cause::barrier_error, "warp arrive error",
     "An mbarrier got more arrivals than it expects, or was used while invalid. The usual cause is a wrong count in "
     "its initialisation."},
    {32, Cause::hardware_error, "cluster poison",
     "Shared memory of a cluster returned an uncorrectable error. That points at the GPU: look for Xid messages in "
     "the kernel log."},
    {33, Cause::stack_overflow, "warp API stack error",
     "A thread went past the stack limit. The usual causes are deep recursion, alloca and large local arrays."},
    {34, Cause::cluster_error, "warp block not present",
     "A cluster operation named a block that had exited or not yet started. The usual cause is a missing "
     "cluster.sync()."},
    {35, Cause::stack_overflow, "warp stack overflow",
     "A thread ran out of stack. The usual causes are deep recursion and large local arrays."},
    {36, Cause::other, "warp tensor copy error",
     "A bulk or tensor (TMA) copy was refused. The usual causes are a bad tensor map, and a misaligned address or "
     "size."},
});

inline constexpr Description unknown_exception{
    0, Cause::other, "unknown exception",
    "The GPU raised an exception that gpucore does not know. Look for Xid messages in the kernel log."};

constexpr const Description& get_description(ExceptionCode code) {
  for (const Description& description : descriptions) {
    if (description.code == code) return description;
  }
  return unknown_exception;
}

constexpr Cause cause_of(ExceptionCode code) { return get_description(code).cause; }

}  // namespace gpucore::exceptions
