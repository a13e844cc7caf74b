// Which machine register holds each PTX register, over which instructions. DWARF names only the PTX register.
#pragma once

#include <string_view>
#include <vector>

#include "formats/gpu_dwarf.hpp"
#include "gpucore/basics.hpp"

namespace gpucore {

struct LiveRange {
  std::uint64_t ptx_register = 0;  ///< As DW_OP_regx numbers it.
  std::uint32_t piece = 0;         ///< Which 32 bits of it.
  formats::MachineRegister home;
  std::uint32_t start = 0;  ///< The offset in the function of the instruction that writes it.
  std::uint32_t end = 0;    ///< That of the last which can read it.
};

/// The ranges of one function, from the bytes of the register map's section. Throws a corrupt Error.
std::vector<LiveRange> read_live_ranges(Bytes section, std::string_view function);

/// Where a function spills in more than one round, the assembler leaves stale offsets in the map. This takes each from
/// the store that opens the range instead. A spill that no store confirms gets a home of no class.
void correct_spills(std::span<LiveRange> ranges, Bytes code);

/// Those that hold before the instruction at `offset` runs, by register. Of one piece's, the last written comes first:
/// the map opens a variable's lasting home before the value is moved there.
std::vector<LiveRange> live_at(std::span<const LiveRange> ranges, std::uint64_t offset);

/// Where one piece is, among the results of live_at(). Null if it is dead.
const LiveRange* find_piece(std::span<const LiveRange> live, std::uint64_t ptx_register, std::uint32_t piece);

}  // namespace gpucore
