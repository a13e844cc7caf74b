#pragma once

#include <string>

#include "gpucore/report.hpp"

namespace gpucore::test {

/// The analysis of a fixture, with its sources found.
Report report_with_source(std::string_view name);

/// A real report in which `text` stands in every place that a dump, a source file or a file name can fill.
Report report_with_text(const std::string& text);

/// A real report to which every field that comes from a recording has been added.
Report make_recorded_report();

}  // namespace gpucore::test
