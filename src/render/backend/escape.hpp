// Keeps text from a dump, a source file or a file name as text in each output format.
//
// Each function takes single lines and applies make_printable(), so a line break in the input becomes \x0a.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "render/document.hpp"

namespace gpucore {

/// One line of valid UTF-8. Control characters, bidirectional overrides and invalid bytes become \xNN.
std::string make_printable(std::string_view text);

/// For HTML and XML, in an element or a quoted attribute.
std::string escape_xml(std::string_view text);

/// For GitHub and GitLab. A word becomes a code span if it has code, or if it could format, link or mention someone.
std::string escape_markdown(const RichText& text);

/// The same, within a table's row.
std::string escape_markdown_cell(const RichText& text);

/// A fenced block, with a final newline.
std::string format_markdown_block(const std::vector<std::string>& lines);

/// For Jira's wiki markup, in a paragraph or a table's cell.
std::string escape_jira(std::string_view text);

/// A {noformat} block, with a final newline.
std::string format_jira_block(const std::vector<std::string>& lines);

/// Quoted as RFC 4180 requires. A field that a spreadsheet would evaluate as a formula gets a leading apostrophe.
std::string escape_csv(std::string_view text);

}  // namespace gpucore
