// What compiled code assumes about its launch and its callees.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace gpucore::launch_format {

/// Offsets in constant bank 0 of the values that the driver writes for each launch.
/// tests/sass/launch_constants_test.cpp checks each against nvcc's output.
struct BankLayout {
  unsigned first_architecture = 0;
  unsigned last_architecture = 0;
  std::uint64_t block_size = 0;                    ///< blockDim: 3 words.
  std::uint64_t grid_size = 0;                     ///< gridDim: 3 words.
  std::uint64_t local_window = 0;                  ///< The generic address of local memory.
  std::optional<std::uint64_t> shared_window;      ///< The generic address of shared memory.
  std::optional<std::uint64_t> bank_address;       ///< The generic address of bank 0.
  std::optional<std::uint64_t> parameter_address;  ///< The generic address of the first parameter.
  std::uint64_t grid_workspace = 0;  ///< %envreg1: the high word of the address of a cooperative launch's barrier.
};

inline constexpr std::array<BankLayout, 3> bank_layouts{{
    {70, 89, 0x0, 0xc, 0x20, 0x18, 0x40, std::nullopt, 0x8c},
    {90, 90, 0x0, 0xc, 0x20, std::nullopt, std::nullopt, 0x198, 0x44},
    {100, 121, 0x360, 0x370, 0x2f8, std::nullopt, std::nullopt, 0x348, 0x254},
}};

/// The bank that holds the addresses of __device__ variables and external functions, and its image in the cubin.
inline constexpr std::uint32_t address_bank = 4;
inline constexpr std::string_view address_bank_section = ".nv.constant4";

inline constexpr std::uint8_t stack_pointer = 1;

/// Those below R32 that a separately compiled function gives back as it found them. R20:21 hold the return address.
inline constexpr std::array<std::uint8_t, 15> callee_saved_registers{2,  16, 17, 18, 19, 22, 23, 24,
                                                                     25, 26, 27, 28, 29, 30, 31};

/// The uniform registers that nvcc 13.0 keeps live across such a call, on each of sm_80, sm_90, sm_100 and sm_120.
inline constexpr std::uint8_t first_callee_saved_uniform = 36;
inline constexpr std::uint8_t last_callee_saved_uniform = 56;

}  // namespace gpucore::launch_format
