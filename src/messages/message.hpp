// The type of a catalog entry. The catalog itself is in messages/catalog/, one header for each topic.
#pragma once

#include <optional>
#include <span>
#include <stdexcept>
#include <utility>

#include "gpucore/diagnostic.hpp"

namespace gpucore {

/// A message whose argument types and placeholders are checked at compile time. Calling it makes a Diagnostic.
///
/// In `pattern`, "{0}" is the first argument, "{0:thread}" is a Count with its noun ("96 threads"), and
/// "{0:waits|wait}" is the first word if that Count is 1 and the second otherwise. A pattern has no literal braces.
template <class... Arguments>
class Message {
 public:
  consteval Message(std::string_view name, DiagnosticKind kind, std::string_view pattern) : id_{name, kind, pattern} {
    for (std::size_t i = 0; i < pattern.size(); ++i) {
      if (pattern[i] == '{' && static_cast<std::size_t>(pattern.at(i + 1) - '0') >= sizeof...(Arguments))
        throw std::invalid_argument("the placeholder's index exceeds the argument count");
    }
  }

  constexpr const DiagnosticId& get_id() const { return id_; }

  Diagnostic operator()(Arguments... arguments) const {
    Diagnostic diagnostic{id_, {}};
    (diagnostic.arguments.emplace_back(std::move(arguments)), ...);
    return diagnostic;
  }

 private:
  DiagnosticId id_;
};

/// An argument that holds `diagnostic`, or that is empty.
Phrase make_phrase(std::optional<Diagnostic> diagnostic);

/// The text of each diagnostic of that kind, in order.
std::vector<std::string> format_diagnostics(std::span<const Diagnostic> diagnostics, DiagnosticKind kind);

std::string format_source_location(const SourceLocation& location);

}  // namespace gpucore
