// The exception codes of a dump's lane and SM rows that the analysis tests for.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace gpucore::exceptions {

inline constexpr std::uint32_t illegal_instruction = 4;
inline constexpr std::uint32_t out_of_range_address = 5;
inline constexpr std::uint32_t invalid_pc = 8;
inline constexpr std::uint32_t assertion = 12;
inline constexpr std::uint32_t nonmigratable_atomic = 15;
inline constexpr std::uint32_t misaligned_pc = 23;
inline constexpr std::uint32_t pc_overflow = 24;

/// The cudaError_t that the runtime returns after an exception.
struct RuntimeError {
  std::uint32_t exception;
  std::string_view name;
  std::uint32_t value;
};

/// Observed with driver 580 on an H200, but for 9 and 10, whose names match those of their errors. Exception 0 stands
/// for a trap. An illegal instruction or an out-of-range address can give other errors: see describe_exception.
inline constexpr auto runtime_errors = std::to_array<RuntimeError>({
    {0, "cudaErrorLaunchFailure", 719},
    {2, "cudaErrorLaunchFailure", 719},
    {illegal_instruction, "cudaErrorIllegalInstruction", 715},
    {out_of_range_address, "cudaErrorIllegalAddress", 700},
    {6, "cudaErrorMisalignedAddress", 716},
    {7, "cudaErrorInvalidAddressSpace", 717},
    {invalid_pc, "cudaErrorInvalidPc", 718},
    {9, "cudaErrorHardwareStackError", 714},
    {10, "cudaErrorIllegalAddress", 700},
    {assertion, "cudaErrorAssert", 710},
    {14, "cudaErrorIllegalAddress", 700},
    {18, "cudaErrorLaunchFailure", 719},
});

}  // namespace gpucore::exceptions
