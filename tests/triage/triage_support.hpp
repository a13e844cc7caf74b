#pragma once

#include <string>
#include <vector>

#include "support/workspace.hpp"
#include "triage/scan.hpp"
#include "triage/triage.hpp"

namespace gpucore::test {

/// The triage of everything in a workspace, with its directory taken off the dumps' paths.
inline triage::Triage triage_workspace(const Workspace& workspace, const std::vector<std::string>& patterns = {}) {
  triage::Triage result = triage::build_triage(
      triage::scan_paths({workspace.path()}, {.names = jobs::DumpNames(patterns), .thread_count = 4}));
  for (triage::DumpRecord& dump : result.dumps) dump.path.erase(0, workspace.path().size() + 1);
  return result;
}

/// The four dumps of the job in which rank 2 faulted, named `before` RANK `after`.
inline void write_rank_dumps(const Workspace& workspace, const std::string& before, const std::string& after) {
  for (const std::string rank : {"0", "1", "2", "3"})
    workspace.put(before + rank + after, "ranks-" + rank + ".lineinfo.lite");
}

/// What torchrun prints of ranks 0 to `count` - 1, whose processes are 4100 and up.
inline std::string make_torchrun_log(int count) {
  std::string log = "train.py FAILED\n";
  for (int rank = 0; rank < count; ++rank) {
    log += "  host      : gpu7.lab\n  rank      : " + std::to_string(rank) +
           " (local_rank: 0)\n  exitcode  : -6 (pid: " + std::to_string(4100 + rank) + ")\n";
  }
  return log;
}

}  // namespace gpucore::test
