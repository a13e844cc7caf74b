// For each job: which processes faulted, which only waited, and which left no dump.
#pragma once

#include <set>
#include <vector>

#include "triage/triage.hpp"

namespace gpucore::triage {

struct JobAnalysis {
  std::vector<Job> jobs;
  std::set<const DumpRecord*> bystanders;  ///< The dumps with no fault, of jobs in which another process faulted.
};

JobAnalysis analyze_jobs(const std::vector<DumpRecord>& dumps, const GroupSummaries& summaries);

}  // namespace gpucore::triage
