#include "render/backend/terminal.hpp"

#include <algorithm>

#include "io/format.hpp"
#include "render/backend/escape.hpp"
#include "render/backend/listing.hpp"

namespace gpucore {
namespace {

constexpr std::string_view terminal_margin = "  ";
constexpr std::size_t label_width = 11;
constexpr std::size_t max_value_width = 104;

std::string_view get_ansi_code(TextStyle style) {
  switch (style) {
    case TextStyle::plain: return "";
    case TextStyle::strong: return "\x1b[1m";
    case TextStyle::faint: return "\x1b[2m";
    case TextStyle::error: return "\x1b[1;31m";
    case TextStyle::warning: return "\x1b[33m";
    case TextStyle::success: return "\x1b[32m";
    case TextStyle::location: return "\x1b[36m";
  }
  return "";
}

/// The length of the first line of `text`, when it is wrapped at spaces.
std::size_t find_line_length(std::string_view text) {
  if (text.size() <= max_value_width) return text.size();
  const std::size_t space = text.rfind(' ', max_value_width);
  return space != std::string_view::npos ? space : std::min(text.find(' '), text.size());
}

class TerminalWriter {
 public:
  explicit TerminalWriter(bool uses_colour) : uses_colour_(uses_colour) {}

  std::string write_document(const Document& document) {
    write_heading(document.title);
    for (const DocumentSection& section : document.sections) {
      if (!has_content(section, false)) continue;
      if (section.level == HeadingLevel::major) write_heading(section.heading);
      for (const DocumentBlock& block : section.blocks) {
        if (count_items(block) == 0 || is_figure(block)) continue;
        write_separator();
        std::visit([this](const auto& content) { write_block(content); }, block);
      }
    }
    return std::move(output_);
  }

 private:
  void write_text(std::string_view text, TextStyle style) {
    const std::string_view code = uses_colour_ && !text.empty() ? get_ansi_code(style) : "";
    output_.append(code).append(make_printable(text)).append(code.empty() ? "" : "\x1b[0m");
  }

  /// Writes bytes [`start`, `end`) of format_plain_text(`text`). Its plain spans get `default_style`.
  void write_spans(const RichText& text, TextStyle default_style, std::size_t start = 0,
                   std::size_t end = std::string::npos) {
    std::size_t offset = 0;
    for (auto next = text.spans.begin(); next != text.spans.end();) {
      // Spans of one style share one escape sequence, so that a phrase stays searchable in a coloured log.
      const StyledSpan& span = *next;
      std::string part;
      for (; next != text.spans.end() && next->style == span.style; ++next) part += format_plain_span(*next);
      const std::size_t first = std::max(start, offset);
      const std::size_t last = std::min(end, offset + part.size());
      if (first < last) {
        write_text(std::string_view(part).substr(first - offset, last - first),
                   span.style == TextStyle::plain ? default_style : span.style);
      }
      offset += part.size();
    }
  }

  void end_line() {
    output_.erase(output_.find_last_not_of(' ') + 1);
    output_ += '\n';
  }

  void write_separator() {
    if (!output_.empty() && !output_.ends_with("\n\n")) end_line();
  }

  void write_heading(const RichText& heading) {
    if (heading.spans.empty()) return;
    write_separator();
    write_spans(heading, TextStyle::strong);
    end_line();
  }

  void write_lines(const std::vector<RichText>& lines, std::string_view margin) {
    for (const RichText& line : lines) {
      output_ += margin;
      write_spans(line, TextStyle::plain);
      end_line();
    }
  }

  void write_field(const Field& field, TextStyle default_style) {
    const std::string text = format_plain_text(field.value);
    std::string_view label = field.label;
    std::size_t start = 0;
    do {
      const std::string_view rest = std::string_view(text).substr(start);
      const std::size_t length = field.is_wrappable ? find_line_length(rest) : rest.size();
      write_text(format_text("{}{:<{}} ", terminal_margin, label, label_width - 1), TextStyle::strong);
      write_spans(field.value, default_style, start, start + length);
      end_line();
      start += length + 1;
      label = "";
    } while (start < text.size());
  }

  void write_block(const FieldList& fields) {
    for (const Field& field : fields.items) write_field(field, TextStyle::plain);
  }
  void write_block(const NoticeList& notices) {
    for (const Field& notice : notices.items) write_field(notice, TextStyle::error);
  }
  void write_block(const BulletList& list) { write_lines(list.items, terminal_margin); }
  void write_block(const Listing& listing) { write_lines(listing.items, listing.is_indented ? terminal_margin : ""); }
  void write_block(const SourceListing& source) { write_block(lower_to_listing(source)); }
  void write_block(const StackListing& stack) { write_block(lower_to_listing(stack)); }
  void write_block(const Table& table) { write_block(lower_to_listing(table)); }
  void write_block(const auto& /*figure*/) {}

  bool uses_colour_;
  std::string output_;
};

}  // namespace

std::string format_for_terminal(const Document& document, bool uses_colour) {
  return TerminalWriter(uses_colour).write_document(document);
}

}  // namespace gpucore
