#include "render/layout/sentences.hpp"

#include "io/text.hpp"
#include "messages/segments.hpp"

namespace gpucore {

RichText layout_diagnostic(const Diagnostic& diagnostic) {
  RichText text;
  bool is_quoted = false;
  const auto append_text = [&](std::string_view part, SpanKind kind) {
    if (is_quoted) {
      text.spans.back().text += part;
    } else {
      text.append(std::string(part), TextStyle::plain, kind);
    }
  };
  for (const MessageSegment& segment : format_segments(diagnostic)) {
    std::string_view rest = segment.text;
    while (segment.kind == SegmentKind::pattern && rest.find('`') != std::string_view::npos) {
      append_text(take_until(rest, '`'), SpanKind::prose);
      is_quoted = !is_quoted;
      if (is_quoted) text.spans.push_back({.kind = SpanKind::quoted_code});
    }
    append_text(rest, segment.kind == SegmentKind::name ? SpanKind::code : SpanKind::prose);
  }
  return text;
}

RichText layout_sentence(const std::string& text, std::span<const Diagnostic> diagnostics, DiagnosticKind kind,
                         std::string_view separator) {
  RichText result;
  for (const Diagnostic& diagnostic : diagnostics) {
    if (diagnostic.id.kind != kind) continue;
    if (!result.spans.empty()) result.append(std::string(separator));
    if (format_plain_text(result.append_spans(layout_diagnostic(diagnostic))) == text) return result;
  }
  return text;
}

std::vector<RichText> layout_sentences(const std::vector<std::string>& texts, std::span<const Diagnostic> diagnostics,
                                       DiagnosticKind kind) {
  std::vector<RichText> sentences(texts.begin(), texts.end());
  std::size_t index = 0;
  for (const Diagnostic& diagnostic : diagnostics) {
    if (diagnostic.id.kind != kind || index == texts.size()) continue;
    RichText sentence = layout_diagnostic(diagnostic);
    if (format_plain_text(sentence) == texts[index]) sentences[index++] = std::move(sentence);
  }
  return sentences;
}

RichText apply_style(RichText text, TextStyle style) {
  for (StyledSpan& span : text.spans) span.style = style;
  return text;
}

}  // namespace gpucore
