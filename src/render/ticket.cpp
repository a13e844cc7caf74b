#include "render/ticket.hpp"

#include "render/backend/markup.hpp"
#include "render/backend/truncation.hpp"
#include "render/layout/report.hpp"

namespace gpucore {

std::string format_ticket_title(const Report& report) {
  return format_plain_text(truncate_text(layout_headline(report), max_title_size));
}

std::string render_markdown(const Report& report) {
  return format_as_markdown(layout_report(report, {DetailLevel::ticket}), max_markdown_size);
}

std::string render_jira(const Report& report) {
  return format_as_jira(layout_report(report, {DetailLevel::ticket}), max_jira_size);
}

}  // namespace gpucore
