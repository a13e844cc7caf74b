// Fits a document into a size limit.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "render/document.hpp"

namespace gpucore {

/// The limit of GitLab's and Jira's title fields. Sizes are in bytes, which are never fewer than characters.
inline constexpr std::size_t max_title_size = 255;

/// Makes `text` printable, and limits format_plain_text() of it to `max_size` bytes. A truncated text ends with "...".
RichText truncate_text(const RichText& text, std::size_t max_size);

struct SizeLimit {
  std::size_t max_size = 0;  ///< Of the sections and the note together.
  std::function<std::size_t(const DocumentSection&)> measure_section;
  std::function<std::size_t(const std::vector<std::string>&)> measure_note;  ///< Of the note that lists the omissions.
};

/// Shortens long lines, and then removes items by SectionPriority until `document` fits.
/// Returns the omissions, such as "12 lines of the backtrace".
std::vector<std::string> truncate_document(Document& document, const SizeLimit& limit);

}  // namespace gpucore
