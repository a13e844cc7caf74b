// Solves a PathModel against the registers with which the lanes of one warp stopped.
#pragma once

#include <bitset>

#include "replay/case_analysis.hpp"
#include "replay/lane_vector.hpp"
#include "replay/path_model.hpp"

namespace gpucore::sass {

/// The lanes of one warp that stopped at one PC with one call stack.
struct LaneGroup {
  /// The lanes of `warp` that stopped where `member` did. `group_id` must be unique within a Replayer.
  LaneGroup(std::span<const Thread> warp, const Thread& member, std::size_t group_id);

  std::size_t id;
  std::vector<const Thread*> lanes;
  bool is_converged = false;            ///< It is the whole warp.
  bool owns_uniform_registers = false;  ///< It is the whole warp, or all its lanes are active.
  RegisterSet common;                   ///< The general registers and predicates that are equal in all of the lanes.
};

struct Assumptions {
  bool guard_held = true;
  MemoryTrust memory = MemoryTrust::thread_private;
};

/// Whether `lane` has a bit of an address or operand that `other` lacks.
bool is_more_precise(const LaneReplay& lane, const LaneReplay& other);

/// Whether every address and operand is known.
bool is_fully_known(const LaneReplay& lane);

/// The results that a caller will discard. For those, only the addresses and operands are computed.
struct PrecisionFilter {
  const LaneReplay* baseline = nullptr;  ///< Discards what is not more precise than this.
  bool requires_known = false;           ///< Discards what is not fully known.
};

bool is_accepted(const LaneReplay& lane, PrecisionFilter filter);

/// Solves once for the facts that the group shares, and once for the lanes' registers, as a vector. Each lane continues
/// from its element of that with its guard and its memory, and retracts what it inferred from those.
class PathSolver {
 public:
  PathSolver(const PathModel& model, const LaneGroup& group);

  /// Empty if the lane cannot have taken the path. The caller sets the participation.
  std::optional<LaneReplay> solve_lane(const Thread& thread, Assumptions assumptions, PrecisionFilter filter = {});

  bool is_feasible(const Thread& thread, Assumptions assumptions);
  std::vector<AddressStep> find_address_steps(const Thread& thread, Assumptions assumptions, std::size_t access_index);

  /// enumerate_cases() for the address of one access. Adds nothing if the lane cannot have taken the path.
  void enumerate_addresses(const Thread& thread, std::size_t access_index, const ValueFilter& is_excluded,
                           CaseValues& addresses);

 private:
  /// A word that some lane of the group stored, and the load that reads it if their addresses are equal.
  struct StagedWord {
    const MemoryEvent* load = nullptr;
    Address address = 0;
    KnownBits value;
  };

  void collect_staged_words(Assumptions assumptions);
  void add_staged_facts();
  void propagate_register_facts();
  void add_uniform_register_facts(const Thread& thread);
  void add_reciprocal_facts();
  bool add_own_facts(const Thread& thread, Assumptions assumptions);
  bool add_all_facts(const Thread& thread, Assumptions assumptions);
  ReplayedAccess describe_access(const PathModel::AccessTerms& access, const Thread& thread) const;
  std::optional<MissingData> find_missing_data(Term address, const Thread& thread);
  Diagnostic explain_unknown_address(std::size_t access_index);

  const PathModel& model_;
  const LaneGroup& group_;
  Solution solution_;
  Solution::Checkpoint group_state_;
  std::optional<LaneVector> lane_vector_;         ///< Unset if the common facts contradict each other.
  std::map<std::size_t, Diagnostic> overwrites_;  ///< By access index.
  std::optional<std::vector<StagedWord>> staged_words_;
};

}  // namespace gpucore::sass
