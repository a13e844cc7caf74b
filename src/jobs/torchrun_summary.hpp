// Finds the summary that torchrun prints when a worker fails, which maps each process to its rank.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "jobs/origin.hpp"

namespace gpucore::jobs {

/// Reads a log of any size in chunks of any size. Lines may have a prefix, as srun, kubectl and CI services add, and
/// lines with different prefixes may interleave.
class TorchrunLogReader {
 public:
  /// The summary has no job id, so a job is named after its log.
  explicit TorchrunLogReader(std::string log_name) : log_name_(std::move(log_name)) {}

  void add_text(std::string_view text);

  /// The workers that failed or were stopped, each with its job, rank, process id and host. The host is empty where
  /// torchrun prints localhost, as it does if the host's name resolves to the loopback address.
  std::vector<Origin> take_workers();

 private:
  /// The unfinished entries of one line prefix.
  struct PendingEntry {
    Origin worker;
    unsigned open_count = 0;    ///< Host lines minus exitcode lines. Above 1, several writers share the prefix.
    bool is_ambiguous = false;  ///< The lines may be of different writers, so the entry is discarded.
    std::uint64_t line_number = 0;
  };

  void read_line(std::string_view line);
  void start_entry(const std::string& writer, std::string_view host);
  void add_worker(Origin worker);

  std::string log_name_;
  std::string partial_line_;
  std::uint64_t line_number_ = 0;
  std::map<std::string, PendingEntry> pending_entries_;
  std::vector<Origin> workers_;
  std::vector<bool> ranks_of_job_;
  unsigned job_number_ = 1;
};

}  // namespace gpucore::jobs
