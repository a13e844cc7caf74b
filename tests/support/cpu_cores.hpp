// Makes CPU cores from the programs in tests/host/programs, and GPU dumps that pair with them.
#pragma once

#include <map>

#include "gpucore/crash.hpp"
#include "support/dump_builder.hpp"
#include "support/paths.hpp"

namespace gpucore::test {

/// A directory that holds `application`, libcuda.so.1 and librelay.so.
class HostJob : public ScratchDirectory {
 public:
  /// `compiler` is a command, with any flags for the application.
  explicit HostJob(const std::string& compiler = "cc -g -O0");

  /// Moves files to the directory "hidden", where only a --sysroot finds them.
  void hide(const std::vector<std::string>& names) const;

  /// Runs a command in the directory, and throws if it fails.
  std::string run(const std::string& command) const;
};

struct HostCrash {
  std::string core;
  std::map<std::string, std::string> printed;  ///< The NAME=VALUE lines of its output.
  std::vector<Address> main_thread_pcs;        ///< As gdb unwinds it, with every file at hand.

  std::uint64_t number(const std::string& name) const { return std::stoull(printed.at(name), nullptr, 0); }
};

/// Runs `command` under gdb, which writes the core. `environment` has words such as "RANK=3".
HostCrash crash_under_gdb(const HostJob& job, const std::string& command, const std::string& environment = "");

/// Runs `application alone`, which writes its own core as the kernel would. `emulator` may be qemu with its options.
HostCrash crash_alone(const HostJob& job, const std::string& emulator = "");

/// A real dump, changed to name the crash's thread and memory.
DumpSpec dump_of_process(const HostCrash& crash, std::string_view fixture_name = "scatter.lineinfo.lite");

HostReport host_report_of(const std::string& core, const HostOptions& options = {});

/// The number of the line of tests/host/programs/application.c that ends in this comment.
std::uint32_t application_line(const std::string& comment);

/// The names of the frames that are in `application`, innermost first and apart from _start.
std::vector<std::string> application_functions(const HostThread& thread);

/// One for each machine frame.
std::vector<Address> pcs_of(const HostThread& thread);

const Frame& frame_named(const HostThread& thread, const std::string& function);
const HostModule& module_named(const HostReport& host, const std::string& name);

}  // namespace gpucore::test
