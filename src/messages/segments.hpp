// The text of a diagnostic in pieces, for output formats that have a code font.
#pragma once

#include <string>
#include <vector>

#include "gpucore/diagnostic.hpp"

namespace gpucore {

enum class SegmentKind {
  pattern,   ///< Literal text of the catalog, in which backticks delimit code.
  argument,  ///< A formatted argument.
  name,      ///< An argument that is a symbol's name or a path.
};

struct MessageSegment {
  std::string text;
  SegmentKind kind = SegmentKind::pattern;
};

/// The concatenated segments equal format_diagnostic(`diagnostic`).
std::vector<MessageSegment> format_segments(const Diagnostic& diagnostic);

}  // namespace gpucore
