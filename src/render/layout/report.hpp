// The outline of a crash report, for every format.
#pragma once

#include "gpucore/report.hpp"
#include "render/document.hpp"

namespace gpucore {

enum class DetailLevel {
  screen,    ///< Long lists are summarised.
  ticket,    ///< Long lists are left to the backend's size limit, and later faults are only listed.
  complete,  ///< Every thread and stack, and the figures.
};

struct LayoutOptions {
  DetailLevel detail = DetailLevel::screen;
  bool full_names = false;
};

Document layout_report(const Report& report, const LayoutOptions& options);

/// The title of layout_report().
RichText layout_headline(const Report& report);

}  // namespace gpucore
