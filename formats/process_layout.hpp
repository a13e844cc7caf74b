// The address space of an x86-64 Linux process that uses CUDA.
#pragma once

#include <cstdint>

namespace gpucore::process_layout {

inline constexpr std::uint64_t user_space_end = 0x8000'0000'0000;

/// With address randomisation, the top of the main stack is within 16 GiB of the end, and every mmap is below that.
inline constexpr std::uint64_t randomised_stack_start = 0x7ffc'0000'0000;

/// Without it, mmap allocates downwards from 128 MiB below the end, and a PIE program is loaded at a fixed address.
inline constexpr std::uint64_t fixed_stack_start = 0x7fff'f800'0000;
inline constexpr std::uint64_t fixed_program_start = 0x5555'5555'4000;

/// A program and its brk heap are below this address. Other malloc arenas are above it, among the mmap regions.
inline constexpr std::uint64_t mmap_area_start = 0x7000'0000'0000;

/// The brk heap holds only small blocks, so it seldom grows past 16 GiB.
inline constexpr std::uint64_t max_heap_size = std::uint64_t{1} << 34U;

/// The driver reserves device addresses from here up, above the heap of a non-PIE program. Memory pools follow.
inline constexpr std::uint64_t low_device_area_start = 0x2'0000'0000;

/// cudaMalloc aligns to 256 bytes. A block that glibc maps starts one chunk header into a page, or at the
/// alignment that posix_memalign was given: 64 bytes in PyTorch's CPU allocator.
inline constexpr std::uint64_t device_allocation_alignment = 256;
inline constexpr std::uint64_t malloc_header_size = 16;
inline constexpr std::uint64_t cpu_tensor_alignment = 64;

}  // namespace gpucore::process_layout
