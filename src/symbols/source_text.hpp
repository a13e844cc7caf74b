// The source text around a line, from files that can be trusted to be the ones compiled.
#pragma once

#include "gpucore/analyze.hpp"
#include "symbols/source_frame.hpp"

namespace gpucore {

inline constexpr std::uint32_t default_context_lines = 2;

bool has_source_suffix(std::string_view path);

/// The lines around `line`, or else the reason why they are not shown. A dump may come from a stranger, so text comes
/// only from a regular file with a source suffix and the recorded size, line ends aside. If no size was recorded, it
/// comes only from under the current directory, a source root or an installed Python package.
SourceExcerpt source_excerpt(const SourceFile& file, std::uint32_t line, const SourceOptions& options,
                             std::uint32_t context_lines = default_context_lines);

}  // namespace gpucore
