#include "report/redact_diagnostic.hpp"

#include "io/format.hpp"

namespace gpucore {
namespace {

/// An allow-list: an argument type without an overload is redacted.
struct ArgumentRedactor {
  template <class Argument>
  MessageArgument operator()(const Argument&) const {
    return Redacted{};
  }
  MessageArgument operator()(const Count& count) const { return count; }
  MessageArgument operator()(const Dim3& coordinates) const { return coordinates; }
  MessageArgument operator()(const SymbolName& name) const { return SymbolName{redact_symbol_name(name.value)}; }
  MessageArgument operator()(const SourceLocation& location) const {
    // A PC outside every function can be data, such as an invalid function pointer.
    if (!location.line && location.function.empty() && location.pc) return Redacted{};
    return SourceLocation{.file = std::string(base_name(location.file)),
                          .line = location.line,
                          .function = redact_symbol_name(location.function),
                          .offset = location.offset};
  }
  MessageArgument operator()(const Phrase& phrase) const {
    Phrase result;
    for (const Diagnostic& item : phrase.items) result.items.push_back(redact_diagnostic(item));
    return result;
  }
};

}  // namespace

Diagnostic redact_diagnostic(const Diagnostic& diagnostic) {
  Diagnostic result{diagnostic.id};
  for (const MessageArgument& argument : diagnostic.arguments)
    result.arguments.push_back(std::visit(ArgumentRedactor{}, argument));
  return result;
}

std::string redact_symbol_name(std::string name) {
  constexpr std::string_view path_prefix = " at ";
  for (std::size_t at = name.find(path_prefix); at != std::string::npos; at = name.find(path_prefix, at + 1)) {
    const std::size_t path_start = at + path_prefix.size();
    // The search for ':' skips a Windows drive letter.
    const std::size_t last_separator = name.find_last_of("/\\", name.find(':', path_start + 2));
    if (last_separator != std::string::npos && last_separator >= path_start)
      name.erase(path_start, last_separator + 1 - path_start);
  }
  return name;
}

}  // namespace gpucore
