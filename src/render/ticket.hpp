// The report as a bug ticket that fits its tracker. docs/tickets.md has the limits and the order of truncation.
#pragma once

#include <string>

#include "gpucore/report.hpp"

namespace gpucore {

// In bytes, which are never fewer than a tracker's characters.
inline constexpr std::size_t max_markdown_size = 65536;  ///< GitHub's limit; GitLab's is larger.
inline constexpr std::size_t max_jira_size = 32767;

/// One line of plain text, for a tracker's title field.
std::string format_ticket_title(const Report& report);

/// Both start with the title as a heading.
std::string render_markdown(const Report& report);
std::string render_jira(const Report& report);

}  // namespace gpucore
