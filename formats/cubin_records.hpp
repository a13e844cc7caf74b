// What cubins add to ELF and DWARF. docs/cubins.md says how each fact is known.
#pragma once

#include <cstdint>
#include <string_view>

namespace gpucore::cubin_format {

/// From this ABI version on, the architecture is in the second byte of e_flags, and no longer in the first.
inline constexpr std::uint8_t abi_with_moved_architecture = 8;

/// The architecture that the PTX was written for is in the third byte of e_flags, or in the newer ABI in this note.
inline constexpr std::string_view build_note_section = ".note.nv.cuinfo";
inline constexpr std::uint32_t build_note_ptx_architecture_offset = 26;

/// The bit of st_other that marks a kernel.
inline constexpr std::uint8_t entry_symbol = 0x10;

/// The type of .nv.info and of .nv.info.<function>, whose sh_info is the function's code section.
inline constexpr std::uint32_t info_section = 0x70000000;

/// Newer compilers give variables this symbol type, in place of STT_OBJECT, until they are linked.
inline constexpr std::uint8_t variable_symbol = 13;

inline constexpr std::string_view source_lines_section = ".debug_line";
inline constexpr std::string_view ptx_lines_section = ".nv_debug_line_sass";
inline constexpr std::string_view ptx_text_section = ".nv_debug_ptx_txt";
inline constexpr std::string_view initial_values_section = ".nv.global.init";

/// The __device__ variables without an initialiser.
inline constexpr std::string_view constant_values_section = ".nv.constant3";
inline constexpr std::string_view zeroed_values_section = ".nv.global";

/// Relocations of a MOV's immediate to half of an address. The dump's copy of the code does not have them applied.
inline constexpr std::uint32_t low_half_relocation = 56;
inline constexpr std::uint32_t high_half_relocation = 57;

/// Each record of an info section starts with this.
struct InfoHeader {
  std::uint8_t format;
  std::uint8_t attribute;
  std::uint16_t value;  ///< In the sized format, the length of the bytes that follow.
};

inline constexpr std::uint8_t sized_info_format = 4;

enum class InfoAttribute : std::uint8_t {
  parameter_bank = 0x0a,     ///< ParameterBankRecord
  frame_size = 0x11,         ///< FunctionValueRecord
  parameter = 0x17,          ///< ParameterRecord, with the size from bit 18 of `packed` up
  indirect_branches = 0x34,  ///< IndirectBranchRecords, each followed by its targets
  large_parameter = 0x45,    ///< ParameterRecord, with the size in the low half of `packed`
};

struct ParameterBankRecord {
  std::uint32_t symbol;
  std::uint16_t offset;
  std::uint16_t size;
};

struct FunctionValueRecord {
  std::uint32_t symbol;
  std::uint32_t value;
};

struct ParameterRecord {
  std::uint32_t index;
  std::uint16_t ordinal;
  std::uint16_t offset;
  std::uint32_t packed;
};

/// Like its 32-bit targets, `offset` counts from the start of the code section.
struct IndirectBranchRecord {
  std::uint32_t offset;
  std::uint32_t flags;
  std::uint32_t target_count;
};

inline constexpr unsigned parameter_size_shift = 18;
inline constexpr std::uint32_t large_parameter_size_mask = 0xffff;

/// Extended opcodes of the line program. The first takes the 1-based row of the call site within the sequence, or 0,
/// and then, as the second does, the offset of the inlined function's name.
inline constexpr std::uint8_t line_inlined_call = 0x90;
inline constexpr std::uint8_t line_function_name = 0x91;

}  // namespace gpucore::cubin_format
