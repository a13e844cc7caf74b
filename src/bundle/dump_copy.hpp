#pragma once

#include "bundle/minimise.hpp"
#include "bundle/read_log.hpp"
#include "bundle/selection.hpp"

namespace gpucore {

/// Copies the selected parts of a dump, and of its memory what `reads` has. `recording` replaces the
/// recording section, which is left out if `recording` is empty.
MinimisedFile copy_dump(const CodeMap& code, const Selection& selection, const ReadLog& reads, Bytes recording);

}  // namespace gpucore
