#pragma once

#include <string>

#include "render/document.hpp"

namespace gpucore {

/// One self-contained page, with a light and a dark theme. It has no script, and its policy forbids loading anything.
std::string format_as_html(const Document& document);

}  // namespace gpucore
