#include "render/backend/truncation.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "io/format.hpp"
#include "render/backend/escape.hpp"

namespace gpucore {
namespace {

constexpr std::size_t max_line_size = 1000;

/// Truncates every line of a block to `max_line_size`, and counts those that were longer.
struct LineTruncator {
  void operator()(RichText& text) {
    if (make_printable(format_plain_text(text)).size() <= max_line_size) return;
    text = truncate_text(text, max_line_size);
    ++truncated_count;
  }
  void operator()(Field& field) { (*this)(field.value); }
  void operator()(StackLine& line) {
    (*this)(line.text);
    for (VariableNode& variable : line.variables) (*this)(variable.value);
  }
  void operator()(auto& /*item_without_lines*/) {}

  std::size_t truncated_count = 0;
};

/// Returns false if `section` has no variables.
bool remove_variables(DocumentSection& section) {
  bool had_variables = false;
  for (DocumentBlock& block : section.blocks) {
    auto* stack = std::get_if<StackListing>(&block);
    if (stack == nullptr) continue;
    for (StackLine& line : stack->items) had_variables |= !std::exchange(line.variables, {}).empty();
  }
  return had_variables;
}

/// Removes a quarter of the items of `block`, at least one, so that a long block takes few steps. Returns how many.
std::size_t remove_some_items(DocumentBlock& block) {
  const auto* listing = std::get_if<Listing>(&block);
  const bool removes_first = listing != nullptr && listing->keeps_last_items;
  const auto count = static_cast<std::ptrdiff_t>(count_items(block) / 4 + 1);
  std::visit(
      [&](auto& content) {
        const auto first = removes_first ? content.items.begin() : content.items.end() - count;
        content.items.erase(first, first + count);
      },
      block);
  return count;
}

class DocumentTruncator {
 public:
  DocumentTruncator(Document& document, const SizeLimit& limit) : sections_(document.sections), limit_(limit) {}

  std::vector<std::string> truncate_sections() {
    truncate_long_lines();
    for (const DocumentSection& section : sections_) section_sizes_.push_back(limit_.measure_section(section));
    for (int level = 0; level <= static_cast<int>(SectionPriority::signature); ++level) {
      for (std::size_t index = sections_.size(); index-- > 0;) {
        const SectionPriority priority = sections_[index].priority;
        if (SectionPriority{level} == std::min(priority, SectionPriority::variables)) truncate_variables(index);
        if (SectionPriority{level} == priority) truncate_items(index);
      }
    }
    return std::move(omissions_);
  }

 private:
  bool is_within_limit() const {
    return std::reduce(section_sizes_.begin(), section_sizes_.end()) + limit_.measure_note(omissions_) <=
           limit_.max_size;
  }

  void truncate_long_lines() {
    LineTruncator truncator;
    for (DocumentSection& section : sections_) {
      section.heading = truncate_text(section.heading, max_title_size);
      for (DocumentBlock& block : section.blocks) {
        std::visit([&](auto& content) { std::ranges::for_each(content.items, std::ref(truncator)); }, block);
      }
    }
    if (truncator.truncated_count > 0)
      omissions_.push_back("the end of " + counted(truncator.truncated_count, "long line"));
  }

  void truncate_variables(std::size_t index) {
    if (is_within_limit() || !remove_variables(sections_[index])) return;
    section_sizes_[index] = limit_.measure_section(sections_[index]);
    omissions_.push_back("the variables in " + sections_[index].name);
  }

  void truncate_items(std::size_t index) {
    DocumentSection& section = sections_[index];
    if (!has_content(section, false) || is_within_limit()) return;
    omissions_.emplace_back();
    std::size_t removed_count = 0;
    for (auto block = section.blocks.rbegin(); block != section.blocks.rend(); ++block) {
      while (!is_figure(*block) && count_items(*block) > 0 && (removed_count == 0 || !is_within_limit())) {
        removed_count += remove_some_items(*block);
        section_sizes_[index] = limit_.measure_section(section);
        omissions_.back() =
            has_content(section, false) ? counted(removed_count, "line") + " of " + section.name : section.name;
      }
    }
  }

  std::vector<DocumentSection>& sections_;
  const SizeLimit& limit_;
  std::vector<std::size_t> section_sizes_;
  std::vector<std::string> omissions_;
};

}  // namespace

RichText truncate_text(const RichText& text, std::size_t max_size) {
  constexpr std::string_view ellipsis = "...";
  RichText result = text;
  for (StyledSpan& span : result.spans) span.text = make_printable(span.text);
  if (format_plain_text(result).size() <= max_size) return result;

  std::size_t remaining = max_size - ellipsis.size();
  auto span = result.spans.begin();
  for (; format_plain_span(*span).size() <= remaining; ++span) remaining -= format_plain_span(*span).size();
  if (span->kind == SpanKind::quoted_code) span->kind = SpanKind::code;
  remaining = std::min(remaining, span->text.size());
  const auto is_utf8_continuation = [](char byte) { return (static_cast<std::uint8_t>(byte) & 0xc0U) == 0x80U; };
  while (remaining > 0 && is_utf8_continuation(span->text[remaining])) --remaining;
  span->text.replace(remaining, std::string::npos, ellipsis);
  result.spans.erase(span + 1, result.spans.end());
  return result;
}

std::vector<std::string> truncate_document(Document& document, const SizeLimit& limit) {
  return DocumentTruncator(document, limit).truncate_sections();
}

}  // namespace gpucore
