#include "render/backend/markup.hpp"

#include <algorithm>

#include "gpucore/version.hpp"
#include "io/format.hpp"
#include "render/backend/escape.hpp"
#include "render/backend/listing.hpp"
#include "render/backend/truncation.hpp"

namespace gpucore {
namespace {

/// What differs between the two markup languages.
struct MarkupSyntax {
  std::string_view title_prefix, heading_prefix, quote_prefix, bullet_prefix, nested_bullet_prefix;
  std::string_view bold_delimiter;
  std::string (*escape_line)(const RichText&);
  std::string (*format_code_block)(const std::vector<std::string>&);
  std::string (*format_table_row)(const std::vector<RichText>&, bool is_header);
};

std::string format_markdown_row(const std::vector<RichText>& cells, bool is_header) {
  std::string row = "|";
  std::string delimiter_row = "|";
  for (const RichText& cell : cells) {
    row += " " + escape_markdown_cell(cell) + " |";
    delimiter_row += " --- |";
  }
  return row + "\n" + (is_header ? delimiter_row + "\n" : "");
}

std::string escape_jira_line(const RichText& text) { return escape_jira(format_plain_text(text)); }

std::string format_jira_row(const std::vector<RichText>& cells, bool is_header) {
  const std::string separator = is_header ? "||" : "|";
  std::string row = separator;
  for (const RichText& cell : cells) row += " " + escape_jira_line(cell) + " " + separator;
  return row + "\n";
}

constexpr MarkupSyntax markdown_syntax = {
    "## ", "### ", "> ", "- ", "  - ", "**", escape_markdown, format_markdown_block, format_markdown_row};
constexpr MarkupSyntax jira_syntax = {
    "h2. ", "h3. ", "bq. ", "* ", "** ", "*", escape_jira_line, format_jira_block, format_jira_row};

class MarkupWriter {
 public:
  explicit MarkupWriter(const MarkupSyntax& syntax) : syntax_(syntax) {}

  std::string format_document(Document document, std::optional<std::size_t> max_size) const {
    const std::string title = format_line(syntax_.title_prefix, truncate_text(document.title, max_title_size)) + "\n";
    const std::string footer = format_text("Made by gpucore {}\n", version());
    std::vector<std::string> omissions;
    if (max_size) {
      const std::size_t fixed_size = title.size() + footer.size();
      omissions = truncate_document(
          document,
          {.max_size = *max_size - std::min(*max_size, fixed_size),
           .measure_section = [this](const DocumentSection& section) { return format_section(section).size(); },
           .measure_note = [this](const auto& parts) { return format_truncation_note(parts).size(); }});
    }
    std::string text = title;
    for (const DocumentSection& section : document.sections) text += format_section(section);
    return text + format_truncation_note(omissions) + footer;
  }

 private:
  std::string format_line(std::string_view prefix, const RichText& text) const {
    return format_text("{}{}\n", prefix, syntax_.escape_line(text));
  }

  std::string format_truncation_note(const std::vector<std::string>& omissions) const {
    if (omissions.empty()) return "";
    const std::string note = format_text("Truncated to fit the tracker: {}. The HTML and JSON reports are complete.",
                                         join_strings(omissions, "; "));
    return format_line(syntax_.quote_prefix, note) + "\n";
  }

  /// Ends with a blank line, unless it is empty.
  std::string format_section(const DocumentSection& section) const {
    if (!has_content(section, false)) return "";
    std::string text = section.heading.spans.empty() ? "" : format_line(syntax_.heading_prefix, section.heading) + "\n";
    for (const DocumentBlock& block : section.blocks) {
      if (count_items(block) == 0 || is_figure(block)) continue;
      text += std::visit([this](const auto& content) { return format_block(content); }, block) + "\n";
    }
    return text;
  }

  /// A list, because a table needs a header row and cannot hold the bars of a signature unescaped.
  std::string format_block(const FieldList& fields) const {
    std::string text;
    for (const Field& field : fields.items) {
      const std::string prefix = field.label.empty() ? std::string(syntax_.nested_bullet_prefix)
                                                     : format_text("{0}{1}{2}:{1} ", syntax_.bullet_prefix,
                                                                   syntax_.bold_delimiter, field.label);
      text += format_line(prefix, field.value);
    }
    return text;
  }

  std::string format_block(const NoticeList& notices) const {
    std::vector<std::string> quotes;
    quotes.reserve(notices.items.size());
    for (const Field& notice : notices.items)
      quotes.push_back(format_line(syntax_.quote_prefix, RichText(notice.label + ": ").append_spans(notice.value)));
    return join_strings(quotes, "\n");
  }

  std::string format_block(const BulletList& list) const {
    std::string text;
    for (const RichText& item : list.items) text += format_line(syntax_.bullet_prefix, item);
    return text;
  }

  std::string format_block(const Listing& listing) const {
    std::vector<std::string> lines;
    for (const RichText& item : listing.items) {
      std::string& line = lines.emplace_back(format_plain_text(item));
      line.erase(line.find_last_not_of(' ') + 1);
    }
    return syntax_.format_code_block(lines);
  }

  std::string format_block(const Table& table) const {
    std::vector<RichText> titles;
    titles.reserve(table.columns.size());
    for (const TableColumn& column : table.columns) titles.emplace_back(column.title);
    std::vector<std::size_t> long_columns;  // those that have a value in some row
    for (std::size_t i = 0; i < table.items.front().long_cells.size(); ++i) {
      const auto is_empty = [i](const TableRow& row) { return row.long_cells.at(i).value.spans.empty(); };
      if (std::ranges::all_of(table.items, is_empty)) continue;
      long_columns.push_back(i);
      titles.emplace_back(table.items.front().long_cells[i].label);
    }
    std::string text = syntax_.format_table_row(titles, true);
    for (const TableRow& row : table.items) {
      std::vector<RichText> cells = row.cells;
      for (const std::size_t i : long_columns) cells.push_back(row.long_cells.at(i).value);
      text += syntax_.format_table_row(cells, false);
    }
    return text;
  }

  std::string format_block(const SourceListing& source) const { return format_block(lower_to_listing(source)); }
  std::string format_block(const StackListing& stack) const { return format_block(lower_to_listing(stack)); }
  std::string format_block(const auto& /*figure*/) const { return ""; }

  const MarkupSyntax& syntax_;
};

}  // namespace

std::string format_as_markdown(Document document, std::optional<std::size_t> max_size) {
  return MarkupWriter(markdown_syntax).format_document(std::move(document), max_size);
}

std::string format_as_jira(Document document, std::optional<std::size_t> max_size) {
  return MarkupWriter(jira_syntax).format_document(std::move(document), max_size);
}

}  // namespace gpucore
