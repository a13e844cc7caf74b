#include "render/text.hpp"

#include "render/backend/terminal.hpp"
#include "render/layout/report.hpp"

namespace gpucore {

std::string render_text(const Report& report, const TextOptions& options) {
  return format_for_terminal(layout_report(report, {DetailLevel::screen, options.full_names}), options.colour);
}

}  // namespace gpucore
