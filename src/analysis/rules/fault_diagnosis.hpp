// The result of a fault rule: which threads faulted, and why.
#pragma once

#include <optional>
#include <vector>

#include "analysis/fault_sites.hpp"
#include "analysis/root_cause/explanation.hpp"
#include "analysis/threads/call_stack.hpp"
#include "evidence/evidence.hpp"
#include "gpucore/report.hpp"
#include "replay/replay.hpp"

namespace gpucore {

struct FaultDiagnosis {
  const Warp* warp = nullptr;  ///< The warp that the other fields describe. Null if it has exited.
  std::vector<Thread> threads;
  sass::WarpReplay replay;         ///< Its `lanes` are in the order of `threads`, or empty if no rule needed them.
  std::vector<LaneFinding> lanes;  ///< In the order of `threads`.

  /// The index in `threads` of the first faulting one. Unset if the certainty is unknown.
  std::optional<std::size_t> faulting_lane_index;
  Certainty certainty = Certainty::unknown;
  std::vector<Diagnostic> diagnostics;  ///< The evidence and next steps for the choice of thread and address.

  Cause cause = Cause::other;
  std::optional<Access> access;                ///< Without `place`, which is formatted from the explanation's location.
  std::optional<std::size_t> access_index;     ///< Into the accesses of `replay`.
  std::vector<sass::DataSource> data_sources;  ///< The global loads that fed the address, latest first.
  std::optional<Assertion> assertion;
  std::vector<BlockThreads> failed_threads;
  bool depends_on_load = false;        ///< A loaded value went into the address.
  std::optional<Address> inferred_pc;  ///< The faulting instruction, if the dump has no error PC but the code shows it.
  Explanation explanation;
};

/// Applies the rule table.
FaultDiagnosis diagnose_fault(const Evidence& evidence, const FaultSite& site);

/// The stack of `diagnosis.threads[thread_index]` at the faulting instruction, or at its stop if it did not execute it.
CallStack compute_fault_stack(const CodeMap& code_map, const FaultSite& site, const FaultDiagnosis& diagnosis,
                              std::size_t thread_index);

/// The faulting thread's stack, or else the levels that all candidates share.
CallStack compute_fault_stack(const CodeMap& code_map, const FaultSite& site, const FaultDiagnosis& diagnosis);

}  // namespace gpucore
