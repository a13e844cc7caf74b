// Every heuristic threshold of fault diagnosis, with its reason. Hardware limits are in formats/.
#pragma once

#include <cstddef>
#include <cstdint>

namespace gpucore::thresholds {

// Attribution to lanes

/// 256 GiB exceeds the memory of any one GPU, so an address this far from its base is outside the buffer.
inline constexpr std::uint64_t max_buffer_size = std::uint64_t{1} << 38U;

/// An outlier is at least 256 MiB from its base, and 256 times as far as any other lane. A valid gather spreads its
/// lanes over the buffer, and seldom leaves such a gap.
inline constexpr std::uint64_t min_outlier_distance = std::uint64_t{1} << 28U;
inline constexpr std::uint64_t min_outlier_ratio = 256;

/// Beyond the driver's own memory, 4 times as far suffices. That excludes a loop that reaches such an address by
/// constant steps, in an iteration that only emulation has executed.
inline constexpr std::uint64_t min_separated_outlier_ratio = 4;

/// An invalid 32-bit index times a row size stays within 16 TiB. A register that is farther from the base probably
/// holds an unrelated value.
inline constexpr std::uint64_t max_derived_distance = std::uint64_t{1} << 44U;

/// An address is still located if only its low 36 bits are unknown: the low word, and a carry out of it.
inline constexpr unsigned max_unknown_address_bits = 36;

/// The first invalid access of an overrun or underrun is within one tile row of the end. A random address is this
/// close to the start of a 2 MiB page once in 128 times.
inline constexpr std::uint64_t max_overrun_distance = std::uint64_t{1} << 14U;

/// Addresses within 1 MiB, half a large page, are treated as neighbours in one buffer.
inline constexpr std::uint64_t max_neighbor_distance = std::uint64_t{1} << 20U;

/// No compiled code accesses local memory below its stack pointer, but the stack's limit is not in the dump. The
/// pointer at the stop can be that of a caller, whose callees' frames seldom exceed 64 KiB.
inline constexpr std::uint64_t min_stack_underrun = std::uint64_t{1} << 16U;

// Root causes

/// Without data flow, an address is described by a pointer argument at most 4 GiB below it, which covers most tensors.
inline constexpr std::uint64_t max_untraced_offset = std::uint64_t{1} << 32U;

/// A negative index of at least 2^27 is too large for a sentinel or a halo, and can be a wrapped 32-bit product.
inline constexpr std::int64_t min_wrapped_index = std::int64_t{1} << 27U;

/// Blocks start in order, so the first index to overflow is just past 2^31. A corrupt index is this close to -2^31
/// once in 256 times.
inline constexpr std::int64_t max_first_wrap_excess = std::int64_t{1} << 24U;

/// An index at most 2^20 below 2^32 is a small negative one that was converted to an unsigned type.
inline constexpr std::int64_t max_small_negative_index = std::int64_t{1} << 20U;

/// An SM stops at its first fault, so a buffer that is wholly unmapped stops almost every SM that runs the grid. A
/// fault on at least half of them is widespread. With fewer than 4 SMs the share says nothing.
inline constexpr std::uint64_t widespread_sm_divisor = 2;
inline constexpr std::uint64_t min_sm_sample = 4;

/// A variable differs from the only other lane's if they are over 1024 apart: closer values can be one series.
inline constexpr long double min_variable_gap = 1024;

// Limits on work

/// The warps of one site fault alike, so replaying more than 4 seldom gives a better attribution.
inline constexpr std::size_t max_classified_warps = 4;

/// The blocks just before the faulting one accessed the memory just below it, so 4 of them show whether it is mapped.
inline constexpr std::ptrdiff_t max_emulated_healthy_warps = 4;

/// An address that depends on memory that was not dumped is unknown in every iteration, so a lane's emulation stops
/// after 2 iterations without a known address.
inline constexpr std::size_t max_unresolved_iterations = 2;

/// The scheduler keeps an address computation, or a virtual call's loads, within 64 instructions of their use.
inline constexpr std::size_t max_block_scan_length = 64;

/// The compiler adjusts the stack pointer within the first 32 instructions of a function.
inline constexpr std::uint64_t max_prologue_length = 32;

/// Beyond the 8 innermost frames, the lanes of a warp seldom hold different values.
inline constexpr std::size_t max_compared_frames = 8;

}  // namespace gpucore::thresholds
