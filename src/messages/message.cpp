#include "messages/message.hpp"

#include "io/format.hpp"
#include "messages/segments.hpp"

namespace gpucore {
namespace {

/// Formats one placeholder's argument.
struct ArgumentFormatter {
  std::string_view specifier;  ///< The text after the placeholder's colon.

  std::string operator()(const Count& count) const {
    if (specifier.empty()) return std::to_string(count.value);
    const std::size_t bar = specifier.find('|');
    if (bar == std::string_view::npos) return counted(count.value, specifier);
    return std::string(count.value == 1 ? specifier.substr(0, bar) : specifier.substr(bar + 1));
  }
  std::string operator()(const Phrase&) const { return ""; }  // append_segments() expands it
  std::string operator()(const Dim3& coordinates) const { return to_text(coordinates); }
  std::string operator()(const SymbolName& name) const { return name.value; }
  std::string operator()(const SourceLocation& location) const { return format_source_location(location); }
  std::string operator()(const DataAddress& address) const { return hex(address.value); }
  std::string operator()(const DataValue& number) const { return std::to_string(number.value); }
  std::string operator()(const DataSize& size) const { return byte_size(size.value); }
  std::string operator()(const FilePath& path) const { return path.value; }
  std::string operator()(const SourceText& text) const { return text.value; }
  std::string operator()(const Redacted&) const { return "(redacted)"; }
};

bool is_name(const MessageArgument& argument) {
  const auto* location = std::get_if<SourceLocation>(&argument);
  return std::holds_alternative<SymbolName>(argument) || std::holds_alternative<FilePath>(argument) ||
         (location != nullptr && !location->line && !location->function.empty());
}

void append_segments(std::vector<MessageSegment>& segments, const Diagnostic& diagnostic) {
  std::string_view rest = diagnostic.id.pattern;
  for (std::size_t open = rest.find('{'); open != std::string_view::npos; open = rest.find('{')) {
    const std::size_t close = rest.find('}', open);
    const std::string_view placeholder = rest.substr(open + 1, close - open - 1);
    const MessageArgument& argument = diagnostic.arguments.at(placeholder.at(0) - '0');
    segments.push_back({std::string(rest.substr(0, open))});
    rest = rest.substr(close + 1);
    if (const auto* phrase = std::get_if<Phrase>(&argument)) {
      for (std::size_t i = 0; i < phrase->items.size(); ++i) {
        if (i > 0) segments.push_back({i + 1 < phrase->items.size() ? ", " : " and "});
        append_segments(segments, phrase->items[i]);
      }
      continue;
    }
    const ArgumentFormatter formatter{placeholder.substr(std::min<std::size_t>(2, placeholder.size()))};
    segments.push_back(
        {std::visit(formatter, argument), is_name(argument) ? SegmentKind::name : SegmentKind::argument});
  }
  segments.push_back({std::string(rest)});
}

}  // namespace

std::vector<MessageSegment> format_segments(const Diagnostic& diagnostic) {
  std::vector<MessageSegment> segments;
  append_segments(segments, diagnostic);
  return segments;
}

std::string format_diagnostic(const Diagnostic& diagnostic) {
  std::string text;
  for (const MessageSegment& segment : format_segments(diagnostic)) text += segment.text;
  return text;
}

Phrase make_phrase(std::optional<Diagnostic> diagnostic) {
  Phrase phrase;
  if (diagnostic) phrase.items.push_back(std::move(*diagnostic));
  return phrase;
}

std::vector<std::string> format_diagnostics(std::span<const Diagnostic> diagnostics, DiagnosticKind kind) {
  std::vector<std::string> texts;
  for (const Diagnostic& diagnostic : diagnostics) {
    if (diagnostic.id.kind == kind) texts.push_back(format_diagnostic(diagnostic));
  }
  return texts;
}

std::string format_source_location(const SourceLocation& location) {
  if (location.line) return format_text("{}:{}", base_name(location.file), *location.line);
  if (!location.function.empty()) return location.function + (location.offset ? "+" + hex(*location.offset) : "");
  return location.pc ? hex(*location.pc) : "an unknown location";
}

}  // namespace gpucore
