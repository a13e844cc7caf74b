// Reads and serialises the sections of formats/capture_sections.hpp.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/capture_sections.hpp"
#include "gpucore/dump.hpp"

namespace gpucore {

/// What is known of a fault for which the driver wrote no dump.
struct CrashNote {
  /// One of the threads that failed a device assert.
  struct FailedAssert {
    std::string expression;
    std::string file;
    std::string function;
    std::uint32_t line = 0;
    Dim3 block;
    Dim3 thread;
  };

  /// Xid 31 of the kernel log.
  struct MmuFault {
    Address page = 0;  ///< The accessed address, rounded down to 4 KiB.
    std::optional<AccessType> access;
    std::string type;  ///< Such as "FAULT_PDE".
  };

  std::uint32_t cuda_error = 0;             ///< A CUresult, or 0 if none was recorded.
  bool driver_dumps_were_disabled = false;  ///< By `--dump none`. Otherwise the driver failed to write one.
  std::optional<FailedAssert> failed_assert;
  std::optional<MmuFault> mmu_fault;
};

/// These throw an Error if the section is corrupt or of a later version.
CrashNote parse_crash_note(Bytes section);
capture_format::CaptureHeader parse_capture_header(Bytes section);

std::vector<std::uint8_t> serialize_crash_note(const CrashNote& note);

/// These are unset if `dump` has no such section, or if it is unreadable, which is then one of the dump's problems.
std::optional<CrashNote> read_crash_note(const Dump& dump);
std::optional<capture_format::CaptureHeader> read_capture_header(const Dump& dump);

}  // namespace gpucore
