// The sections that `gpucore run` adds to a dump. docs/dump-format.md describes them.
//
// Each is a root section. A header starts with its version and size: a later release may append fields without a new
// version, and a reader takes absent fields as zero. SectionType::recording has its own layout, in recording.hpp.
#pragma once

#include <cstdint>
#include <string_view>

#include "formats/dump_rows.hpp"

namespace gpucore::capture_format {

inline constexpr std::uint32_t version = 1;

inline constexpr std::string_view recording_section_name = ".gpucore.recording";
inline constexpr std::string_view capture_section_name = ".gpucore.capture";
inline constexpr std::string_view crash_note_section_name = ".gpucore.crash";

struct SectionPrefix {
  std::uint32_t version, header_size;
};

/// Bits of CaptureHeader::flags.
/// The global memory sections are ranges that gpucore saved. Their bounds say nothing about what was mapped.
inline constexpr std::uint32_t has_partial_global_memory = 1U << 0U;
/// The local memory of some warps was removed.
inline constexpr std::uint32_t has_partial_local_memory = 1U << 1U;

/// SectionType::capture. Saved memory itself is stored as the driver's global memory sections, which cuda-gdb reads.
struct CaptureHeader {
  SectionPrefix prefix{version, sizeof(CaptureHeader)};
  std::uint32_t flags = 0;
  std::uint32_t unix_time = 0;
  /// The ring of printf_buffer.hpp and the position of its next record. All zero if it was not saved.
  std::uint64_t printf_ring = 0, printf_capacity = 0, printf_head = 0;
};
static_assert(sizeof(CaptureHeader) == 40);

/// Bits of CrashNoteHeader::flags.
inline constexpr std::uint32_t driver_dumps_were_disabled = 1U << 0U;
inline constexpr std::uint32_t has_assertion = 1U << 1U;
inline constexpr std::uint32_t has_mmu_fault = 1U << 2U;

enum class MmuAccess : std::uint32_t { unknown, read, write, atomic };

/// SectionType::crash_note, only in a crash file. Four NUL-terminated strings follow the header: the assert's
/// expression, file and function, and the MMU fault's type.
struct CrashNoteHeader {
  SectionPrefix prefix{version, sizeof(CrashNoteHeader)};
  std::uint32_t flags = 0;
  std::uint32_t cuda_error = 0;  ///< A CUresult, or 0 if none was recorded.
  std::uint64_t fault_page = 0;  ///< From Xid 31, like `fault_access`.
  MmuAccess fault_access = MmuAccess::unknown;
  std::uint32_t assert_line = 0;
  dump_format::Triple assert_block{}, assert_thread{};
};
static_assert(sizeof(CrashNoteHeader) == 56);

}  // namespace gpucore::capture_format
