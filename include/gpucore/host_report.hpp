// What a CPU core adds to a report.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gpucore/diagnostic.hpp"
#include "gpucore/frame.hpp"

namespace gpucore {

enum class ThreadRole {
  cuda_caller,  ///< The application's, inside a CUDA call.
  application,
  unknown,  ///< Its stack could not be followed out of the C library.
  driver,   ///< Started by the CUDA driver, and running only its code.
};

/// What a thread's CUDA call has to do with the faulting kernel.
enum class CallRelation {
  launch,   ///< This call launched it.
  waiting,  ///< Only where the host was when the GPU's fault was noticed.
  unknown,
};

struct CudaCall {
  std::string function;  ///< "cudaDeviceSynchronize". Empty if the files that would name it are missing.
  CallRelation relation = CallRelation::unknown;
  std::string explanation;
  std::vector<Diagnostic> diagnostics;  ///< The source of `explanation`.
};

struct HostThread {
  std::uint32_t id = 0;
  ThreadRole role = ThreadRole::application;
  bool took_signal = false;
  std::optional<CudaCall> cuda_call;
  std::vector<Frame> frames;  ///< Innermost first, like `python_frames`.
  std::vector<Frame> python_frames;

  /// For each Python frame, how many of `frames` lie inside it.
  std::vector<std::size_t> python_depths;

  std::string incomplete;               ///< Why a stack ends before the start of the thread.
  std::vector<Diagnostic> diagnostics;  ///< The source of `incomplete`.
};

enum class ModuleStatus {
  found,
  missing,
  different,   ///< Missing too: the only file of its name is another build.
  not_needed,  ///< No stack passes through it, so it was not looked for.
};

/// A program or library of the process.
struct HostModule {
  std::string path;  ///< As the process knew it.
  std::string build_id;
  Address start = 0;
  Address end = 0;
  ModuleStatus status = ModuleStatus::not_needed;
  std::string file;  ///< The copy that was used, or the different one that was not.
  std::string debug_file;
};

struct EnvironmentVariable {
  std::string name;
  std::string value;
};

/// A process's place in its job, from its environment. What that does not say is unset or empty.
struct JobIdentity {
  std::optional<std::uint32_t> rank;
  std::optional<std::uint32_t> size;  ///< The number of ranks.
  std::string job_id;
  std::string host_name;
};

struct HostProcess {
  std::uint32_t id = 0;
  std::string architecture;  ///< "x86-64" or "aarch64"
  std::string program;
  int signal = 0;  ///< 0 if the core was taken from a running process.
  std::string signal_name;
  std::optional<std::size_t> argument_count;          ///< After the program's name.
  std::optional<std::vector<std::string>> arguments;  ///< Only on request, since they can hold secrets.
  std::vector<EnvironmentVariable> environment;       ///< Only the variables on the allow-list.
  JobIdentity job;
};

struct PythonInterpreter {
  std::string version;                  ///< "3.12.3". Empty if unknown.
  std::string module;                   ///< As in Frame::module.
  std::string problem;                  ///< Why there are no Python stacks.
  std::vector<Diagnostic> diagnostics;  ///< The source of `problem`.
};

struct HostReport {
  std::string path;
  std::string problem;                 ///< Set if the core is cut short or corrupt.
  std::optional<HostProcess> process;  ///< Unset, and all below empty, if nothing could be read.
  std::string pairing;                 ///< Why the core and the dump are taken to come from one process.
  std::optional<PythonInterpreter> python;
  std::vector<HostThread> threads;  ///< The most telling first: callers of CUDA lead, and the driver's come last.
  std::vector<HostModule> modules;
  std::vector<std::string> warnings;

  /// The source of `problem` (kind `cause`), `pairing` (`evidence`) and `warnings` (`notice`).
  std::vector<Diagnostic> diagnostics;
};

std::string_view name_of(ThreadRole role);
std::string_view name_of(CallRelation relation);
std::string_view name_of(ModuleStatus status);

/// The innermost frame, native or Python, that is known to be in the user's own code. Null if there is none.
const Frame* own_frame(const HostThread& thread);

}  // namespace gpucore
