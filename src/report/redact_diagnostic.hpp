// Redaction of a diagnostic's arguments, by type.
#pragma once

#include <string>
#include <string_view>

#include "gpucore/diagnostic.hpp"

namespace gpucore {

/// Stands for a string that redaction withheld.
inline constexpr std::string_view redaction_mark = "(redacted)";

/// `replacement`, or an empty string if `text` is empty.
inline std::string withhold_text(const std::string& text, std::string_view replacement = redaction_mark) {
  return std::string(text.empty() ? "" : replacement);
}

/// Keeps counts, coordinates, symbol names, and the file name and line of a source location. Every other argument
/// becomes Redacted.
Diagnostic redact_diagnostic(const Diagnostic& diagnostic);

/// clang names a lambda or an unnamed type "(lambda at PATH:LINE:COLUMN)". Reduces each such PATH to its file name.
std::string redact_symbol_name(std::string name);

}  // namespace gpucore
