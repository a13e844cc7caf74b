// Opens the files of one crash, and checks that they come from one process.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "gpucore/dump.hpp"
#include "host/core.hpp"

namespace gpucore {

struct CrashFiles {
  std::string dump_path;
  std::string core_path;
  std::unique_ptr<Dump> dump;
  std::unique_ptr<host::Core> core;  ///< Null if `core_path` is empty or unreadable.

  /// For HostReport::diagnostics: why the core is unreadable, or else the result of the pairing check.
  std::optional<Diagnostic> core_status;
  bool is_proved_pair = false;
};

/// See the constructor of Crash.
CrashFiles open_crash_files(const std::vector<std::string>& paths, bool look_for_core);

}  // namespace gpucore
