// Converts between a Recording and the dump section of formats/stored_recording.hpp.
#pragma once

#include <optional>
#include <vector>

#include "trace/recording.hpp"

namespace gpucore {
class Dump;
}

namespace gpucore::trace {

/// The section for a recording that was parsed from the recorder's file. It reads the job's modules and source files,
/// so it must run on the job's machine.
std::vector<std::uint8_t> finalize_recording(const Recording& recording);

/// A section with only the events that queries have used, and the definitions and annotations to which they refer.
std::vector<std::uint8_t> minimise_recording(const Recording& recording);

/// Throws an Error if the section is corrupt or of a later version.
Recording parse_stored_recording(Bytes section);

/// The same for the decompressed content of the section.
Recording parse_stored_content(Bytes content);

/// Unset if `dump` has no recording, or if it is unreadable, which is then one of the dump's problems.
std::optional<Recording> read_recording(const Dump& dump);

}  // namespace gpucore::trace
