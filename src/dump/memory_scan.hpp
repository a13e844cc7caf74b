// Bulk reads of global memory for a search whose result follows from a few of the elements. A minimised dump keeps
// only those elements, so that a ticket does not carry a whole buffer of the job's data.
#pragma once

#include <optional>
#include <vector>

#include "gpucore/dump.hpp"

namespace gpucore {

/// Reads the bytes at `address` into `out`, without marking them as used. The caller must read the elements that decide
/// its result again, with Dump::read_global().
///
/// Returns the runs of `out` that were filled: all of it, or in a minimised dump the bytes that were kept. Unset if the
/// original dump lacks any of the bytes.
std::optional<std::vector<Extent>> scan_global_memory(const Dump& dump, Address address, MutableBytes out);

}  // namespace gpucore
