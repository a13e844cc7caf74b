// A finding as data: the id of a catalog message and its typed arguments. Text is formatted from it, never parsed.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "gpucore/basics.hpp"

namespace gpucore {

/// The role of a message in a report.
enum class DiagnosticKind {
  headline,
  cause,
  location,  ///< A clause that describes an address, or why it is unknown.
  evidence,
  next_step,
  finding,  ///< Of a hang.
  notice,   ///< About the input files.
  phrase,   ///< Used only as an argument of another message.
};

/// A catalog entry. The strings have static storage duration.
struct DiagnosticId {
  std::string_view name;  ///< Stable across releases: "memory.unmapped".
  DiagnosticKind kind = DiagnosticKind::phrase;
  std::string_view pattern;

  bool operator==(const DiagnosticId& other) const { return name == other.name; }
};

struct Diagnostic;

// Argument types that redaction keeps: they describe the code or the hardware.

/// A number of threads, warps, calls or accessed bytes, or a hardware index such as a lane or a barrier id.
struct Count {
  std::uint64_t value = 0;
};

/// The name of a function, variable, type, register, library or CUDA constant.
struct SymbolName {
  std::string value;
};

/// Formatted as "scatter.cu:9", else as "scatter+0x1a0", else as the PC. Redaction removes directories and the PC.
struct SourceLocation {
  std::string file;
  std::optional<std::uint32_t> line;
  std::string function;
  std::optional<std::uint64_t> offset;
  std::optional<Address> pc;
};

/// A nested message.
struct Phrase {
  std::vector<Diagnostic> items;  ///< Formatted as "a, b and c", and as an empty string if there are none.
};

// Argument types that redaction removes: they can hold the user's data.

struct DataAddress {
  Address value = 0;
};

/// An index, offset or other integer that the program computed.
struct DataValue {
  std::int64_t value = 0;
};

/// The size of a buffer or a distance between addresses, formatted as "512 bytes" or "4.0 GiB".
struct DataSize {
  std::uint64_t value = 0;
};

struct FilePath {
  std::string value;
};

/// Source text, an assert's expression, a formatted value, or any other text from an input file.
struct SourceText {
  std::string value;
};

/// Replaces an argument that redaction removed.
struct Redacted {};

using MessageArgument = std::variant<Count, Dim3, SymbolName, SourceLocation, Phrase, DataAddress, DataValue, DataSize,
                                     FilePath, SourceText, Redacted>;

struct Diagnostic {
  DiagnosticId id;
  std::vector<MessageArgument> arguments;
};

/// The English text of `diagnostic`.
std::string format_diagnostic(const Diagnostic& diagnostic);

}  // namespace gpucore
