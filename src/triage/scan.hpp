// Reads a batch of files, in parallel.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "jobs/name_pattern.hpp"
#include "triage/inventory.hpp"

namespace gpucore::triage {

struct ScanProgress {
  std::size_t finished_file_count = 0;
  std::size_t file_count = 0;
  std::size_t dump_count = 0;
};

struct ScanOptions {
  jobs::DumpNames names;
  std::optional<jobs::Shard> shard;
  unsigned thread_count = 0;  ///< 0 for one thread on each usable core.

  /// Stored results that a directory may contain but that are not inputs: the baselines, and the previous output.
  std::vector<std::string> excluded_results;

  /// Called several times a second, on the caller's thread.
  std::function<void(const ScanProgress&)> on_progress;
};

/// A file that cannot be read becomes a record with the reason, and does not stop the scan.
Inventory scan_paths(const std::vector<std::string>& paths, const ScanOptions& options);

/// The records of one file, which does not become a recorded input.
Inventory probe_file(const std::string& path);

}  // namespace gpucore::triage
