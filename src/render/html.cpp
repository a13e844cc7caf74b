#include "render/html.hpp"

#include "render/backend/html.hpp"
#include "render/layout/report.hpp"

namespace gpucore {

std::string render_html(const Report& report) { return format_as_html(layout_report(report, {DetailLevel::complete})); }

}  // namespace gpucore
