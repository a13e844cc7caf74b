#include "crash/code/extraction.hpp"
#include "io/format.hpp"
#include "render/layout/queries/queries.hpp"

namespace gpucore {
namespace {

std::string align_module_cells(std::string_view index, std::string_view device, std::string_view size,
                               std::string_view architecture, std::string_view debug_level, std::string_view kernels) {
  return format_text("{:>8}  {:>3}  {:>10}  {:<6}  {:<10}  {}", index, device, size, architecture, debug_level,
                     kernels);
}

std::string format_module_kernels(const ModuleSummary& summary) {
  if (!summary.is_readable) return "its cubin is missing or corrupt";
  if (summary.kernel_count == 0) return "-";
  return format_text("{}{}{}", summary.kernel, summary.is_running ? " (running)" : "",
                     summary.kernel_count > 1 ? format_text(" and {} more", summary.kernel_count - 1) : "");
}

std::string format_module_row(const ModuleSummary& summary) {
  const std::string debug_level =
      format_text("{}{}", get_debug_level_name(summary.debug_level), summary.has_ptx ? ", PTX" : "");
  return align_module_cells(format_text("{}{}", summary.is_selected ? "> " : "", summary.id.index),
                            std::to_string(summary.id.device->id), byte_size(summary.id.module->relocated_cubin.size),
                            summary.is_readable ? format_text("sm_{}", summary.architecture) : "?",
                            summary.is_readable ? debug_level : "?", format_module_kernels(summary));
}

}  // namespace

std::string_view get_debug_level_name(DebugLevel level) {
  switch (level) {
    case DebugLevel::none: return "none";
    case DebugLevel::lines: return "lines";
    case DebugLevel::full: return "full";
  }
  return {};
}

Document layout_query(const ModuleList& list, bool /*full_names*/) {
  Listing listing;
  if (list.modules.empty()) {
    listing.append_line("The dump holds no modules.");
  } else {
    listing.append_line(align_module_cells("Module", "GPU", "Size", "Code", "Debug", "Kernels"), TextStyle::faint);
  }
  for (const ModuleSummary& summary : list.modules)
    listing.append_line(format_module_row(summary), summary.is_selected ? TextStyle::strong : TextStyle::plain);
  Document document;
  document.append_block(std::move(listing));
  for (const ModuleSummary& summary : list.modules) {
    if (!summary.advice.empty())
      document.append_block(FieldList{{{format_text("Module {}", summary.id.index), summary.advice}}});
  }
  return document;
}

Document layout_query(const Extraction& extraction, bool /*full_names*/) {
  Listing listing;
  for (const ExtractedFile& file : extraction.files)
    listing.append_line(file.path).append(format_text("  ({})", byte_size(file.size)), TextStyle::faint);
  Document document;
  document.append_block(std::move(listing));
  for (const std::string& note : extraction.notes) document.append_block(FieldList{{{"Note", note}}});
  return document;
}

}  // namespace gpucore
