// Executes threads from the kernel's entry, on the dump's memory, to recover what the state at the stop cannot give.
#pragma once

#include <functional>
#include <memory>

#include "replay/replay.hpp"

namespace gpucore::sass {

/// The operands of an integer comparison, extended to 64 bits.
struct ComparedValues {
  std::int64_t left = 0;
  std::int64_t right = 0;

  bool operator==(const ComparedValues&) const = default;
};

struct BranchComparisons {
  std::vector<ComparedValues> values;  ///< In execution order.
  std::vector<DataSource> sources;     ///< The global loads that they were computed from, latest first.

  /// If the comparisons are of data that is unavailable: the known values that it is compared with, in any iteration.
  std::vector<std::int64_t> bounds;
};

/// The executions of a bulk copy by one thread.
struct CopyHistory {
  std::vector<LaneReplay> copies;
  bool is_complete = false;   ///< It has all that the thread would issue.
  bool has_finished = false;  ///< It is complete, and the thread has stopped where it can issue no more.
};

/// One execution of the target instruction.
struct Execution {
  std::vector<ReplayedAccess> accesses;
  bool is_speculative = false;  ///< It, or an earlier one, depends on a condition that is unknown.
};

class ThreadEmulator;

struct EmulationSummary {
  std::size_t step_count = 0;
  bool is_complete =
      false;  ///< The thread was followed, without speculation, until it could not reach the target again.
};

/// Holds what the threads of one warp have in common. A thread's emulation fails if it exits before the target,
/// exceeds the step limit, or meets a branch with an unknown condition that the target depends on and does not
/// speculate.
class ForwardEmulator {
 public:
  /// `warp` is all the threads of one warp, and not empty.
  ForwardEmulator(const CodeMap& code, std::span<const Thread> warp, Address target_pc);
  ForwardEmulator(std::unique_ptr<const Program> program, std::span<const Thread> warp, Address target_pc);
  ForwardEmulator(ForwardEmulator&&) noexcept;
  ForwardEmulator& operator=(ForwardEmulator&&) noexcept;
  ~ForwardEmulator();

  /// Emulates `thread` until it reaches the target in an execution that `is_final` accepts. In optimised code, the
  /// result has only the registers that the target depends on. It speculates: where a condition is unknown, it goes
  /// towards the target. `thread` must be one of the warp's; those that take the same path are emulated only once.
  std::optional<LaneReplay> run_until(const Thread& thread, const std::function<bool(const Execution&)>& is_final);

  /// As run_until(), for a caller that needs only the executions.
  void scan_executions(const Thread& thread, const std::function<bool(const Execution&)>& is_final);

  /// Emulates `issuer` as the lane that wins each election, and that executes the target alone. It does not speculate.
  CopyHistory emulate_copies(const Thread& issuer);

  /// The first execution of the target by `thread`, if it needs no speculation and is surely in the past: the thread
  /// has stopped where it cannot reach the target any more.
  std::optional<Execution> find_past_execution(const Thread& thread);

  /// The comparisons that decided the last branch before `thread` first reaches the target.
  BranchComparisons find_deciding_comparisons(const Thread& thread);

  /// Calls `visit` before each execution of the target by `thread`, until it returns false. It speculates, and its
  /// second argument says whether it has.
  EmulationSummary visit_executions(const Thread& thread, const std::function<bool(ThreadEmulator&, bool)>& visit);

  /// Replaces the threads with those of another warp that runs the same code.
  void set_warp(std::span<const Thread> warp);

 private:
  class WarpEmulator;

  std::unique_ptr<WarpEmulator> warp_;
};

}  // namespace gpucore::sass
