// What each driver writes. A whole dump states its row sizes; for a cut one, these are tried in turn.
#pragma once

#include <array>
#include <cstdint>
#include <utility>

#include "formats/address_spaces.hpp"

namespace gpucore::dump_format {

struct Layout {
  std::uint32_t driver;
  std::uint32_t device_row, grid_row, sm_row, block_row, warp_row, lane_row;
  bool always_has_constant_banks;  ///< r550 added them, and changed no row.
};

/// The one that real dumps have confirmed comes first.
inline constexpr std::array<Layout, 10> layouts = {{
    {580, 88, 136, 48, 56, 64, 56, true},
    {590, 88, 136, 48, 56, 80, 56, true},
    {615, 88, 136, 48, 56, 80, 64, true},
    {575, 88, 136, 40, 56, 64, 56, true},
    {570, 80, 136, 40, 56, 48, 48, true},
    {565, 80, 136, 40, 56, 40, 48, true},
    {555, 80, 120, 24, 40, 40, 48, true},
    {525, 80, 120, 8, 40, 40, 48, false},
    {400, 80, 104, 8, 24, 32, 48, false},
    {346, 72, 104, 8, 24, 32, 48, false},
}};

/// Every section of global memory is a multiple of this, and they follow the ELF header with nothing between.
inline constexpr std::uint64_t memory_granule = 256;

/// A thread's stack grows down from here, and its saved local memory ends here.
inline constexpr std::uint64_t local_memory_top = address_format::window_size;

/// How many fewer registers a lane's section holds than its warp is said to use: 2 is seen, 0 is documented.
inline constexpr std::array<std::uint32_t, 2> unsaved_register_counts = {2, 0};

// What CUDA allows.
inline constexpr std::uint64_t max_threads_per_block = 1024;
inline constexpr std::uint64_t max_parameter_size = 32764;
using address_format::max_constant_bank_size;
inline constexpr std::uint32_t constant_bank_count = 18;

/// The row of a cooperative launch states a grid size of (1,1,1). All its blocks are resident together: at most 32 on
/// each SM, of which no GPU has more than 256.
inline constexpr std::uint32_t max_cooperative_blocks = 32 * 256;

/// From this CUDA version (major, minor), a grid row's parent id is a reserved field.
inline constexpr std::pair<std::uint32_t, std::uint32_t> first_cuda_without_parent_id = {13, 4};

// How far a size is searched for: about twice what any GPU allows.
inline constexpr std::uint64_t max_shared_size = 512 << 10;
inline constexpr std::uint64_t max_local_size = 1 << 20;

}  // namespace gpucore::dump_format
