// The backends for issue trackers. docs/tickets.md has the limits and the order of truncation.
#pragma once

#include <optional>
#include <string>

#include "render/document.hpp"

namespace gpucore {

/// GitHub's and GitLab's dialect. The result has at most `max_size` bytes, and ends with a note of what was truncated.
std::string format_as_markdown(Document document, std::optional<std::size_t> max_size = std::nullopt);

/// Jira's wiki markup, truncated in the same way.
std::string format_as_jira(Document document, std::optional<std::size_t> max_size = std::nullopt);

}  // namespace gpucore
