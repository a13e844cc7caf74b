#include "crash/code/modules.hpp"

#include <algorithm>

#include "crash/threads/thread_selection.hpp"
#include "symbols/build_advice.hpp"
#include "symbols/names/names.hpp"
#include "symbols/ptx/ptx_text.hpp"

namespace gpucore {
namespace {

const Module* find_module_at(const CodeMap& code, const Grid& grid, std::optional<Address> pc) {
  const CodeLocation location = pc ? code.locate(grid, *pc) : CodeLocation{};
  return location ? location.module : grid.module;
}

void describe_cubin(ModuleSummary& summary, const Cubin& cubin) {
  summary.is_readable = true;
  summary.architecture = cubin.architecture();
  summary.ptx_architecture = ptx_architecture(cubin);
  summary.debug_level = cubin.debug_level();
  summary.has_ptx = !ptx_sections(cubin).empty();

  const std::vector<std::uint32_t> kernels = cubin.kernels();
  summary.kernel_count = kernels.size();
  const std::vector<Grid>& grids = summary.id.device->grids;
  const auto grid = std::ranges::find(grids, summary.id.module, &Grid::module);
  const Function* running = grid != grids.end() ? cubin.function_at(grid->entry) : nullptr;
  summary.is_running = running != nullptr;
  const std::string kernel = summary.is_running ? demangle(running->name)
                             : kernels.empty()  ? ""
                                                : demangle(cubin.symbol(kernels.front())->name);
  summary.kernel = short_name(kernel);
  if (summary.debug_level == DebugLevel::none && (summary.is_selected || summary.is_running)) {
    summary.advice = format_diagnostic(make_missing_lines_advice(cubin, kernel));
  }
}

}  // namespace

std::vector<IndexedModule> list_indexed_modules(const Dump& dump) {
  std::vector<IndexedModule> modules;
  for (const Device& device : dump.devices()) {
    for (const Context& context : device.contexts) {
      for (const Module& module : context.modules) modules.push_back({modules.size(), &device, &module});
    }
  }
  return modules;
}

const Module* find_selected_module(const AnalysisCache& cache, const ThreadSelector& selector) {
  if (!selector.has_thread_filter() && !selector.frame) {
    // The site determines the module, even if its warp has exited.
    if (!cache.get_fault_sites().empty()) {
      const FaultSite& site = cache.get_fault_sites().front();
      return find_module_at(cache.get_code_map(), *site.grid, site.pc);
    }
    if (cache.get_thread_index().lane_sets.empty()) return nullptr;
  }
  const auto [view, focus] = select_thread(cache, selector);
  const std::vector<Frame> frames = symbolize_view(cache.get_code_map(), view);
  return find_module_at(cache.get_code_map(), focus.thread.grid(), frames[select_frame(selector, frames.size())].pc);
}

ModuleList list_modules(const AnalysisCache& cache, const ThreadSelector& selector) {
  const Module* selected_module = find_selected_module(cache, selector);
  ModuleList list;
  for (const IndexedModule& each : list_indexed_modules(cache.get_dump())) {
    ModuleSummary& summary = list.modules.emplace_back(ModuleSummary{each, each.module == selected_module});
    // One at a time, since thousands would take more mappings than a process may have.
    if (const std::unique_ptr<Cubin> cubin = open_cubin(cache.get_dump(), *each.module))
      describe_cubin(summary, *cubin);
  }
  return list;
}

}  // namespace gpucore
