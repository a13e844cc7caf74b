#include "gpucore/crash.hpp"

#include "analysis/host/host_section.hpp"
#include "crash/crash_files.hpp"
#include "crash/data/evaluation.hpp"
#include "crash/data/memory_map.hpp"
#include "crash/data/memory_view.hpp"
#include "crash/threads/backtrace.hpp"
#include "crash/threads/registers.hpp"
#include "crash/threads/thread_list.hpp"
#include "crash/threads/thread_selection.hpp"
#include "gpucore/error.hpp"
#include "host/paths.hpp"
#include "messages/catalog/host.hpp"
#include "report/build_report.hpp"
#include "report/text_fields.hpp"

namespace gpucore {
namespace {

Report analyze_dump(AnalysisCache& cache, const AnalysisOptions& options) {
  cache.set_source_options(options.details ? &options.sources : nullptr);
  if (!options.block && !options.thread) return build_report(cache, options, nullptr);
  const SelectedThread selected = select_thread(cache, {.block = options.block, .thread = options.thread});
  return build_report(cache, options, &selected.view);
}

}  // namespace

/// The open files, and everything that is derived from them on first use.
class Crash::State {
 public:
  explicit State(CrashFiles files) : files_(std::move(files)) {}

  const CrashFiles& get_files() const { return files_; }

  /// The process image depends on the search paths, and the Evidence on the image, so a change discards both.
  void set_search_paths(const HostOptions& options) {
    if (!files_.core || (options.executables == executables_ && options.sysroots == sysroots_)) return;
    cache_.reset();
    image_.reset();
    executables_ = options.executables;
    sysroots_ = options.sysroots;
  }

  /// Null without a readable core.
  const host::ProcessImage* find_process_image() {
    if (files_.core && !image_) {
      try {
        image_.emplace(*files_.core, host::SearchPaths{executables_, sysroots_, host::get_directory(files_.core_path)});
      } catch (const Error& error) {
        files_.core_status = explain_core_error(error);
        files_.core.reset();
      }
    }
    return image_ ? &*image_ : nullptr;
  }

  AnalysisCache& get_cache() {
    if (!files_.dump)
      throw Error(ErrorKind::foreign, "it is a CPU core, not a GPU core dump").prefix_path(files_.core_path);
    return cache_ ? *cache_ : cache_.emplace(*files_.dump, files_.is_proved_pair ? find_process_image() : nullptr);
  }

  /// Rethrows `error` if the core is the only input.
  Diagnostic explain_core_error(const Error& error) const {
    if (!files_.dump) throw error.prefix_path(files_.core_path);
    return messages::host_core_unreadable({error.what()});
  }

 private:
  CrashFiles files_;
  std::vector<std::string> executables_;
  std::vector<std::string> sysroots_;
  std::optional<host::ProcessImage> image_;
  std::optional<AnalysisCache> cache_;
};

Report analyze(const Dump& dump, const AnalysisOptions& options) {
  AnalysisCache cache(dump);
  return analyze_dump(cache, options);
}

Crash::Crash(const std::vector<std::string>& paths, bool look_for_core)
    : state_(std::make_unique<State>(open_crash_files(paths, look_for_core))) {}

Crash::~Crash() = default;

const Dump* Crash::dump() const { return state_->get_files().dump.get(); }

const std::string& Crash::dump_path() const { return state_->get_files().dump_path; }

const std::string& Crash::core_path() const { return state_->get_files().core_path; }

const AnalysisCache& Crash::get_analysis_cache() const { return state_->get_cache(); }

Report Crash::analyze(const AnalysisOptions& options, const HostOptions& host_options) const {
  state_->set_search_paths(host_options);
  Report report = dump() != nullptr ? analyze_dump(state_->get_cache(), options) : Report();
  if (report.dump) report.dump->path = dump_path();
  add_host_section(report, host_options);
  return report;
}

void Crash::add_host_section(Report& report, const HostOptions& options) const {
  const CrashFiles& files = state_->get_files();
  if (files.core_path.empty()) return;
  state_->set_search_paths(options);
  const host::ProcessImage* image = state_->find_process_image();
  HostReport& section = report.host.emplace();
  try {
    if (image != nullptr) {
      section = read_host_section(*image, report.faults, files.is_proved_pair ? dump() : nullptr, options.show_strings);
      for (Diagnostic& notice : check_executables(options.executables, section.modules))
        section.diagnostics.push_back(std::move(notice));
    }
    if (files.core_status) section.diagnostics.push_back(*files.core_status);
  } catch (const Error& error) {
    section = {.diagnostics = {state_->explain_core_error(error)}};
  }
  section.path = files.core_path;
  format_text_fields(section);
  if (report.dump || !section.process) return;

  HostSummary summary = summarize_host_section(section);
  report.headline = format_diagnostic(summary.headline);
  report.signature = std::move(summary.signature);
  report.diagnostics = {std::move(summary.headline)};
}

ThreadList Crash::list_threads(const ThreadSelector& selector) const {
  return gpucore::list_threads(get_analysis_cache(), selector);
}

Focus Crash::select_thread(const ThreadSelector& selector) const {
  return gpucore::select_thread(get_analysis_cache(), selector).focus;
}

Backtrace Crash::read_backtrace(const ThreadSelector& selector, bool with_variables) const {
  return gpucore::read_backtrace(get_analysis_cache(), selector, with_variables);
}

RegisterTable Crash::read_registers(const ThreadSelector& selector, const std::vector<std::string>& names) const {
  return gpucore::read_registers(get_analysis_cache(), selector, names);
}

Evaluation Crash::evaluate_expressions(const EvaluationRequest& request, const ThreadSelector& selector) const {
  return gpucore::evaluate_expressions(get_analysis_cache(), selector, request);
}

MemoryMap Crash::read_memory_map(const ThreadSelector& selector) const {
  return gpucore::read_memory_map(get_analysis_cache(), selector);
}

ArrayContents Crash::read_array(const ArrayRequest& request, const ThreadSelector& selector) const {
  MemoryView view = read_array_elements(MemoryArray(get_analysis_cache(), selector, request), request);
  return std::move(static_cast<ArrayContents&>(view));
}

}  // namespace gpucore
