// The one section that a minimised dump adds to the driver's format. docs/minimised-dump.md describes it.
//
// It is a Header, then its regions, then its pieces.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace gpucore::minimised_format {

inline constexpr std::uint32_t version = 1;
inline constexpr std::string_view bundle_member_name = "minimised.nvcudmp";
inline constexpr std::string_view section_name = ".gpucore.minimised";

/// By section type, from managed memory on. The driver adds row numbers to them, which no reader needs.
inline constexpr std::array<std::string_view, 23> driver_section_names = {
    ".cudbg.managed", ".cudbg.global", ".cudbg.local",     ".cudbg.shared", ".cudbg.regs",   ".cudbg.elfimg",
    ".cudbg.relfimg", ".cudbg.bt",     ".cudbg.devtbl",    ".cudbg.ctxtbl", ".cudbg.smtbl",  ".cudbg.gridtbl",
    ".cudbg.ctatbl",  ".cudbg.wptbl",  ".cudbg.lntbl",     ".cudbg.modtbl", ".cudbg.pred",   ".cudbg.param",
    ".cudbg.uregs",   ".cudbg.upred",  ".cudbg.cbankstbl", ".cudbg.meta",   ".cudbg.cbu_bar"};

struct Header {
  std::uint32_t version, region_count, piece_count, unused;
  std::uint64_t original_size, original_warps;
};
static_assert(sizeof(Header) == 32);

/// A memory section of the original dump, with the section type, table and row that it would have in this file.
struct Region {
  std::uint32_t type, table, row, unused;
  std::uint64_t address, size, original_offset;
};
static_assert(sizeof(Region) == 40);

/// A run of bytes that was kept. Pieces ascend by original offset, and each lies within one region.
struct Piece {
  std::uint64_t original_offset, size, offset;
};
static_assert(sizeof(Piece) == 24);

}  // namespace gpucore::minimised_format
