// CPython's two encodings of a code object's line numbers. Both throw a corrupt Error for a table that ends early.
#pragma once

#include <optional>

#include "gpucore/basics.hpp"

namespace gpucore::host {

/// How far the line of the code unit `index` is from the code's first line. Nothing if it belongs to no line.
/// This is 3.10's table, described in Objects/lnotab_notes.txt.
std::optional<std::int64_t> line_from_line_table(Bytes table, std::uint64_t index);

/// The same from the table of 3.11 and later, described in Objects/locations.md.
std::optional<std::int64_t> line_from_location_table(Bytes table, std::uint64_t index);

}  // namespace gpucore::host
