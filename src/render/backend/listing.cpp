#include "render/backend/listing.hpp"

#include <algorithm>

#include "io/format.hpp"
#include "io/text.hpp"

namespace gpucore {
namespace {

constexpr std::size_t max_variables_width = 108;
constexpr std::string_view variables_indent = "     ";
constexpr std::string_view variables_separator = "    ";

/// A wider cell loses its middle words.
constexpr std::size_t max_cell_width = 60;

void append_variable_lines(Listing& listing, const std::vector<VariableNode>& variables) {
  std::size_t column = 0;
  for (const VariableNode& variable : variables) {
    std::string text = variable.name + " = " + format_plain_text(variable.value);
    const bool needs_own_line = variable.style == TextStyle::error;
    if (column == 0 || needs_own_line || column + text.size() > max_variables_width) {
      listing.append_line(std::string(variables_indent));
      column = 0;
    } else {
      listing.items.back().append(std::string(variables_separator));
    }
    column += needs_own_line ? max_variables_width : text.size() + variables_separator.size();
    listing.items.back().append(std::move(text), variable.style);
  }
}

std::string elide_middle(std::string cell) {
  constexpr std::string_view ellipsis = "...";
  constexpr std::size_t kept_size = (max_cell_width - ellipsis.size()) / 2;
  if (cell.size() <= max_cell_width) return cell;
  const auto splits_word = [&](std::size_t offset) {
    return offset > 0 && offset < cell.size() && is_letter_or_digit(cell[offset - 1]) &&
           is_letter_or_digit(cell[offset]);
  };
  std::size_t head_size = kept_size;
  while (splits_word(head_size)) --head_size;
  std::size_t tail_start = cell.size() - kept_size;
  while (splits_word(tail_start)) ++tail_start;
  if (head_size == 0) head_size = kept_size;  // The cell starts with one long word.
  return cell.substr(0, head_size).append(ellipsis) + cell.substr(tail_start);
}

/// The first column is right-aligned.
std::string align_cells(const std::vector<RichText>& cells, const std::vector<std::size_t>& widths) {
  std::string line = format_text("{:>{}}", format_plain_text(cells.at(0)), widths.at(0));
  for (std::size_t i = 1; i < cells.size(); ++i)
    line += format_text("  {:<{}}", elide_middle(format_plain_text(cells[i])), i + 1 < cells.size() ? widths.at(i) : 1);
  return line;
}

}  // namespace

Listing lower_to_listing(const StackListing& stack) {
  Listing listing{.is_indented = true};
  bool is_in_titled_stack = false;
  const StackLine* previous = nullptr;
  for (const StackLine& line : stack.items) {
    if (line.is_title && is_in_titled_stack && !previous->is_title) listing.append_line();
    is_in_titled_stack = is_in_titled_stack || line.is_title;
    listing.append_line(is_in_titled_stack && !line.is_title ? "  " : "").append_spans(line.text);
    append_variable_lines(listing, line.variables);
    previous = &line;
  }
  return listing;
}

Listing lower_to_listing(const SourceListing& source) {
  Listing listing{.is_indented = true};
  listing.append_line(source.file, TextStyle::location);
  const std::size_t number_width = std::to_string(source.first_line + source.items.size()).size() + 1;
  std::uint32_t number = source.first_line;
  for (const RichText& text : source.items) {
    const bool is_marked = number == source.marked_line;
    listing.append_line(is_marked ? ">" : " ", is_marked ? TextStyle::error : TextStyle::plain)
        .append(format_text("{:>{}}  ", number++, number_width), TextStyle::faint)
        .append(format_plain_text(text), is_marked ? TextStyle::strong : TextStyle::plain);
  }
  return listing;
}

Listing lower_to_listing(const Table& table) {
  std::vector<RichText> titles;
  std::vector<std::size_t> widths;
  for (const TableColumn& column : table.columns) {
    std::size_t width = column.title.size();
    for (const TableRow& row : table.items)
      width = std::max(width, format_plain_text(row.cells.at(titles.size())).size());
    widths.push_back(std::min(width, max_cell_width));
    titles.emplace_back(column.title);
  }
  Listing listing;
  listing.append_line(align_cells(titles, widths), TextStyle::strong);
  for (const TableRow& row : table.items) {
    listing.append_line(align_cells(row.cells, widths), row.style == TextStyle::error ? row.style : TextStyle::plain);
    for (const Field& cell : row.long_cells) {
      if (cell.value.spans.empty()) continue;
      listing.append_line(format_text("{:{}}  {:<11}", "", widths.at(0), lower_case(cell.label)), TextStyle::faint)
          .append_spans(cell.value);
    }
  }
  return listing;
}

}  // namespace gpucore
