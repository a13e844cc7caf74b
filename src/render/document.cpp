#include "render/document.hpp"

#include <algorithm>

namespace gpucore {

RichText::RichText(std::string text, TextStyle style) { append(std::move(text), style); }

RichText& RichText::append(std::string text, TextStyle style, SpanKind kind) {
  if (!text.empty()) spans.push_back({std::move(text), style, kind});
  return *this;
}

RichText& RichText::append_code(std::string text, TextStyle style) {
  return append(std::move(text), style, SpanKind::code);
}

RichText& RichText::append_spans(const RichText& other) {
  spans.insert(spans.end(), other.spans.begin(), other.spans.end());
  return *this;
}

RichText make_code(std::string text, TextStyle style) { return RichText().append_code(std::move(text), style); }

std::string format_plain_span(const StyledSpan& span) {
  return span.kind == SpanKind::quoted_code ? '`' + span.text + '`' : span.text;
}

std::string format_plain_text(const RichText& text) {
  std::string result;
  for (const StyledSpan& span : text.spans) result += format_plain_span(span);
  return result;
}

void FieldList::append_all(std::string_view label, std::vector<RichText> values) {
  for (RichText& value : values) {
    items.push_back({std::string(label), std::move(value)});
    label = "";
  }
}

RichText& Listing::append_line(std::string text, TextStyle style) { return items.emplace_back(std::move(text), style); }

void Document::append_block(DocumentBlock block) { sections.emplace_back().blocks.push_back(std::move(block)); }

std::size_t count_items(const DocumentBlock& block) {
  return std::visit([](const auto& content) { return content.items.size(); }, block);
}

bool is_figure(const DocumentBlock& block) {
  return std::holds_alternative<BadgeList>(block) || std::holds_alternative<LaneGrid>(block) ||
         std::holds_alternative<WarpMap>(block) || std::holds_alternative<Graph>(block);
}

bool has_content(const DocumentSection& section, bool draws_figures) {
  return std::ranges::any_of(section.blocks, [&](const DocumentBlock& block) {
    return count_items(block) > 0 && (draws_figures || !is_figure(block));
  });
}

}  // namespace gpucore
