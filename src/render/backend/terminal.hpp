#pragma once

#include <string>

#include "render/document.hpp"

namespace gpucore {

/// Plain text, with ANSI styles if `uses_colour` is true. A blank line separates the blocks.
std::string format_for_terminal(const Document& document, bool uses_colour);

}  // namespace gpucore
