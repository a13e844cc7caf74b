// The results that the report and every query share.
#pragma once

#include <optional>

#include "analysis/fault_sites.hpp"
#include "analysis/threads/thread_groups.hpp"
#include "evidence/evidence.hpp"

namespace gpucore {

/// Owns the Evidence, and computes each result on first use. The constructor's arguments must outlive it.
class AnalysisCache {
 public:
  explicit AnalysisCache(const Dump& dump, const host::ProcessImage* host_process = nullptr)
      : evidence_(dump, host_process) {}

  const Evidence& get_evidence() const { return evidence_; }
  const Dump& get_dump() const { return evidence_.get_dump(); }
  const CodeMap& get_code_map() const { return evidence_.get_code_map(); }
  const DebugIndex& get_debug_index() const { return evidence_.get_debug_index(); }

  void set_source_options(const SourceOptions* options) { evidence_.set_source_options(options); }

  const ThreadIndex& get_thread_index() const;
  const ThreadGroups& get_thread_groups() const;
  const std::vector<FaultSite>& get_fault_sites() const;

 private:
  Evidence evidence_;
  mutable std::optional<ThreadIndex> thread_index_;
  mutable std::optional<ThreadGroups> thread_groups_;
  mutable std::optional<std::vector<FaultSite>> fault_sites_;
};

}  // namespace gpucore
