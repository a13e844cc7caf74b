// Reads the JSON files that `analyze` and `triage` wrote.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/stream.hpp"
#include "jobs/name_pattern.hpp"
#include "triage/baseline.hpp"

namespace gpucore::triage {

/// Every stored result contains this text.
inline constexpr std::string_view stored_result_marker = "\"gpucore_version\"";

/// `marker_offset` is the offset of the first `stored_result_marker` in `stream`. Returns nothing if the text is not a
/// result, such as a log that quotes one. Throws an Error if it is a result, but corrupt or of an unknown version.
std::optional<Inventory> read_stored_result(Stream& stream, std::uint64_t marker_offset, const std::string& path,
                                            const jobs::DumpNames& names);

/// Each of `paths` is a stored report or triage. Throws an Error that names the file.
Baseline read_baseline(const std::vector<std::string>& paths);

}  // namespace gpucore::triage
