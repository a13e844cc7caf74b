// The constraints of one execution path, through the replayed instruction to a lane's stop. Valid for any lane.
#pragma once

#include "replay/base_pointer.hpp"
#include "replay/loop_model.hpp"
#include "replay/memory_log.hpp"
#include "replay/path_slice.hpp"
#include "replay/replay.hpp"

namespace gpucore::sass {

struct ExecutionPath {
  DominatorChain steps;                    ///< The last is the lane's stop, which has not been executed.
  std::optional<std::size_t> target_step;  ///< The replayed instruction. Unset for a path that avoids it.
  bool models_loops = false;               ///< Otherwise a loop only clobbers registers, which is cheaper.
};

/// What the paths to one stop have in common.
struct PathContext {
  const ControlFlowGraph& graph;
  ReplayMode mode = ReplayMode::fault;
  std::size_t general_register_count = 0;
  std::size_t uniform_register_count = 0;
  LoopModel loops;
};

/// The values of the first `general_count` and `uniform_count` registers, and of all predicates.
Registers extract_registers(const RegisterTerms& terms, std::size_t general_count, std::size_t uniform_count,
                            std::span<const KnownBits> bits);

class PathModel final : private SymbolicExecutor {
 public:
  PathModel(PathContext& context, ExecutionPath path);

  /// Paths that together cover this one, each with one edge into a join whose gap hides an input of the replayed
  /// instruction. Empty if there is no such join.
  std::vector<ExecutionPath> split_path() const;

 private:
  friend class PathSolver;

  PathModel(PathContext& context, ExecutionPath& path, const std::vector<StepRole>& roles);

  struct StepRecord {
    const Effects* effects = nullptr;  ///< Never null once the step is added, like `gap`.
    const Gap* gap = nullptr;          ///< Before the step.
    bool is_guarded = false;
    bool is_load = false;  ///< Of memory that is not constant.
    bool is_self_copy = false;
    Term lane_guard;
    std::array<Term, 2> result;  ///< Only of the steps that the target's operands depend on.
  };

  struct AccessTerms {
    Term address;
    Term condition;
    RegisterSet registers;
  };

  struct Reciprocal {
    std::size_t step = 0;
    Term divisor;
    Term result;
  };

  /// The steps and gaps before the target that some registers depend on.
  struct Slice {
    std::vector<bool> steps;
    std::vector<std::size_t> gaps;  ///< Latest first.
    RegisterSet registers;          ///< Every register that those steps read.

    bool contains(std::size_t step) const { return step < steps.size() && steps[step]; }
  };

  Term read_special_register(SpecialRegister special) override;
  Term make_reciprocal(Term divisor) override;
  Term load_word(const MemoryWord& word) override;
  void store_word(const MemoryWord& word, Term value) override;
  void clobber_memory() override;

  void add_step(StepRole role);
  void add_gap(const Step& step);
  void add_branch_condition(const Instruction& instruction);
  void record_results(const Instruction& instruction);
  void record_target(const Instruction& instruction);
  Slice compute_slice(RegisterSet required) const;
  const RegisterSet& get_registers_written_off_path() const;  ///< Only of the uniform ones that have terms.
  RegisterSet get_uninterrupted_operands() const;
  bool has_only_barriers_between(std::size_t first_step, std::size_t last_step) const;
  Diagnostic describe_overwrite(const AccessTerms& access) const;
  bool is_after_target() const { return path_.target_step && records_.size() > *path_.target_step + 1; }
  bool is_at_target() const { return path_.target_step && records_.size() == *path_.target_step + 1; }

  PathContext& context_;
  ExecutionPath path_;
  std::vector<StepRecord> records_;
  std::vector<std::pair<SpecialRegister, Term>> special_registers_;
  std::vector<std::pair<Term, bool>> branches_;                ///< Each condition, with the value that the path needs.
  std::vector<std::pair<std::size_t, Broadcast>> broadcasts_;  ///< With their steps.
  std::vector<Reciprocal> reciprocals_;                        ///< Of integers only.
  MemoryLog memory_;
  bool reconverges_after_target_ = false;
  bool branches_after_target_ = false;
  bool yields_after_target_ = false;

  RegisterTerms target_registers_;
  Term target_guard_;
  std::vector<AccessTerms> accesses_;
  std::vector<Term> target_operands_;
  std::vector<Term> target_results_;
  Term supplier_guard_;  ///< The guard under which a lane last copied the address into uniform registers.
  Slice slice_;

  mutable BasePointerFinder base_pointers_{*this};
  mutable std::optional<RegisterSet> written_off_path_;
};

}  // namespace gpucore::sass
