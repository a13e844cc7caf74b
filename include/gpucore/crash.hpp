// The entry point of the library: the files of one crash, their report, and the queries on them.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "gpucore/analyze.hpp"
#include "gpucore/queries.hpp"

namespace gpucore {

class AnalysisCache;

/// Files are matched by build id, so a wrong one among these does no harm.
struct HostOptions {
  std::vector<std::string> executables;  ///< The program, or any of its libraries or debug files.
  std::vector<std::string> sysroots;     ///< Directories that hold the job's files, in any layout.

  /// Shows the command line's arguments and the text in variables, which can hold secrets.
  bool show_strings = false;
};

/// A GPU dump, a CPU core, or both. Cubins, debug information, threads and fault sites are read on first use and
/// shared by all later calls. A Crash is not thread-safe.
class Crash {
 public:
  /// Takes one file or two, in either order. A lone dump is paired with a matching core in its directory, unless
  /// `look_for_core` is false. Throws an Error that names the file, also for a pair from different processes. Beside a
  /// dump, a truncated or corrupt core is not an error: the report has a notice instead.
  explicit Crash(const std::vector<std::string>& paths, bool look_for_core = true);
  ~Crash();

  /// Null, with an empty path, for a CPU core alone.
  const Dump* dump() const;
  const std::string& dump_path() const;

  /// Empty if there is no CPU core.
  const std::string& core_path() const;

  /// Diagnoses the dump with the CPU core as evidence.
  Report analyze(const AnalysisOptions& options = {}, const HostOptions& host_options = {}) const;

  /// Sets `report.host`, if there is a CPU core. The faults of `report` are not changed.
  void add_host_section(Report& report, const HostOptions& options) const;

  // Each query throws a usage Error if `selector` matches no thread or frame, and a `foreign` one without a dump.

  /// Every matching thread. Without a filter, kernels that have no resident thread are listed too.
  ThreadList list_threads(const ThreadSelector& selector = {}) const;

  Focus select_thread(const ThreadSelector& selector = {}) const;

  /// Without debug information, the only variables are the kernel's arguments.
  Backtrace read_backtrace(const ThreadSelector& selector = {}, bool with_variables = false) const;

  /// All registers, or those in `names`, which ignore case and a leading '$'. An unknown name is a usage Error.
  RegisterTable read_registers(const ThreadSelector& selector = {}, const std::vector<std::string>& names = {}) const;

  /// Evaluates C expressions. Other threads of the scope use the frame of the same function at the same depth.
  /// An invalid expression is a usage Error; an unavailable value is not.
  Evaluation evaluate_expressions(const EvaluationRequest& request, const ThreadSelector& selector = {}) const;

  MemoryMap read_memory_map(const ThreadSelector& selector = {}) const;

  /// The formatted elements of an array. Thread::read() gives raw bytes.
  ArrayContents read_array(const ArrayRequest& request, const ThreadSelector& selector = {}) const;

  /// For the queries whose results are not public types. Valid until a call with different HostOptions.
  const AnalysisCache& get_analysis_cache() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace gpucore
