// An execution path that a lane may have taken, which is split into cases when that may recover more.
#pragma once

#include <memory>

#include "replay/path_solver.hpp"

namespace gpucore::sass {

/// Its PathModel is built when the first lane needs it, and serves every lane of every warp.
class Hypothesis {
 public:
  Hypothesis(PathContext& context, ExecutionPath path, std::size_t max_case_count)
      : context_(&context), path_(std::move(path)), max_case_count_(max_case_count) {}

  /// What holds in every case that the lane's registers allow. Empty if they allow none.
  std::optional<LaneReplay> solve_lane(const LaneGroup& group, const Thread& thread, Assumptions assumptions,
                                       PrecisionFilter filter);

  /// The solver of the unsplit path. It is valid until the next call with another group.
  PathSolver& get_solver(const LaneGroup& group);

 private:
  PathContext* context_;
  ExecutionPath path_;  ///< Moved into `model_`.
  std::size_t max_case_count_;
  std::unique_ptr<PathModel> model_;
  std::unique_ptr<PathSolver> solver_;
  std::size_t solver_group_id_ = 0;
  bool is_split_ = false;
  std::vector<Hypothesis> cases_;
};

/// What holds whichever of `hypotheses` is true. Empty if none is feasible. As soon as the result cannot pass `filter`,
/// it returns what it has, of which only the addresses and operands are valid.
std::optional<LaneReplay> solve_hypotheses(std::span<Hypothesis> hypotheses, const LaneGroup& group,
                                           const Thread& thread, Assumptions assumptions, PrecisionFilter filter = {});

}  // namespace gpucore::sass
