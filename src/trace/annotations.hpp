// What a stored recording holds so that it can be read without the job's files: symbols and source lines.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "trace/definitions.hpp"

namespace gpucore::trace {

/// A file and a line number.
using SourceLineKey = std::pair<std::string, std::uint32_t>;

struct Annotations {
  /// The inlined calls at each address, innermost first, and then the function itself. Without `short_function`.
  std::map<CodeAddress, std::vector<Frame>> native_frames;
  std::map<SourceLineKey, std::string> source_lines;
};

/// Throws a corrupt Error if an annotation is truncated.
Annotations parse_annotations(Bytes bytes);

void append_annotations(std::vector<std::uint8_t>& output, const Annotations& annotations);

}  // namespace gpucore::trace
