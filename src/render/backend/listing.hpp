// Lowers structured blocks to preformatted lines, for the backends that have no element for them.
#pragma once

#include "render/document.hpp"

namespace gpucore {

/// Each line with its variables below it. Short variables share a line.
Listing lower_to_listing(const StackListing& stack);

/// The file's path, and then the numbered lines.
Listing lower_to_listing(const SourceListing& source);

/// Aligned columns, with each row's long cells below it.
Listing lower_to_listing(const Table& table);

}  // namespace gpucore
