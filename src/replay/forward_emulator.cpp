#include "replay/forward_emulator.hpp"

#include <algorithm>
#include <map>
#include <memory>
#include <utility>

#include "formats/launch_constants.hpp"
#include "replay/comparison_log.hpp"
#include "replay/emulation_plan.hpp"
#include "replay/initial_stack.hpp"
#include "replay/path_model.hpp"
#include "replay/thread_emulator.hpp"
#include "sass/cfg/grid_program.hpp"

namespace gpucore::sass {
namespace {

/// A value is followed through this many other lanes. Results are cached by lane and depth, so that they do not depend
/// on which lane was emulated first.
constexpr unsigned max_shuffle_depth = 2;

/// Of the instructions in the slice, for one run of one thread.
constexpr std::size_t max_emulated_step_count = 20'000;

/// A loop whose bound is unknown would never end.
constexpr std::size_t max_speculated_branch_count = 128;

constexpr std::size_t max_copy_count = 1024;

/// A lane is compared with the traces of this many earlier lanes before it is emulated.
constexpr std::size_t max_trace_count = 3;

/// The plan for one PC of a grid, which all its emulators share.
struct GridPlan {
  GridPlan(const GridCode& code, Address target_pc) : program(code), plan(program, target_pc) {}

  GridProgram program;
  EmulationPlan plan;
};

EmulationPlan& get_grid_plan(const CodeMap& code, const Grid& grid, Address target_pc) {
  auto& plans = code.get_grid_cache<std::map<Address, GridPlan>>(grid);
  return plans.try_emplace(target_pc, GridCode(code, grid), target_pc).first->second.plan;
}

}  // namespace

class ForwardEmulator::WarpEmulator {
 public:
  /// The values that one lane passed to each shuffle, at each execution.
  using ShuffleInputs = std::map<NodeId, std::vector<KnownBits>>;

  struct Run {
    Run(const Program& program, const Thread& thread) : emulator(program, thread) {}

    ThreadEmulator emulator;
    NodeId node = ControlFlowGraph::entry;  ///< The next to be executed.
    ShuffleInputs shuffle_inputs;
    std::optional<ComparisonLog> comparisons;
    bool is_path_unknown = false;  ///< Emulation stopped at an instruction or a branch that it cannot follow.
    std::optional<std::vector<std::int64_t>> bounds;  ///< As in BranchComparisons. Set once a branch is bypassed.
    bool is_sole_lane = false;                        ///< No other lane of the warp executes with it.
    bool may_speculate = false;
    std::size_t speculated_branch_count = 0;
    const BranchRegion* speculated_region = nullptr;  ///< The outermost that was entered since the last target.
    unsigned shuffle_depth = max_shuffle_depth;       ///< Through how many more lanes a shuffled value is followed.
  };

  /// If `shared_plan` is null, it makes its own.
  WarpEmulator(std::unique_ptr<const Program> program, std::span<const Thread> threads, Address target_pc,
               EmulationPlan* shared_plan)
      : program_(std::move(program)),
        threads_(threads),
        target_pc_(target_pc),
        own_plan_(shared_plan == nullptr ? std::make_unique<EmulationPlan>(*program_, target_pc) : nullptr),
        plan_(shared_plan == nullptr ? *own_plan_ : *shared_plan) {}

  const Program& get_program() const { return *program_; }
  const EmulationPlan& get_plan() const { return plan_; }
  Address get_target_pc() const { return target_pc_; }
  std::size_t get_step_count() const { return step_count_; }

  void set_threads(std::span<const Thread> threads) {
    threads_ = threads;
    shuffle_inputs_.clear();
    traced_runs_.clear();
  }

  /// As ForwardEmulator::run_until(). The result has registers only if `needs_registers`.
  std::optional<LaneReplay> find_execution(const Thread& thread, const std::function<bool(const Execution&)>& is_final,
                                           bool needs_registers) {
    std::size_t visited_count = 0;
    std::optional<LaneReplay> replay;
    const std::function<bool(const Execution&)> visit = [&](const Execution& execution) {
      ++visited_count;
      if (!is_final(execution)) return false;
      replay = {.participation = Participation::certain,
                .accesses = execution.accesses,
                .is_assumed = true,
                .is_speculative = execution.is_speculative};
      return true;
    };
    for (const auto& [run, final_node] : traced_runs_) {
      const EmulationTrace::Outcome outcome = run->emulator.evaluate_lane(thread, visited_count, visit);
      if (outcome == EmulationTrace::Outcome::ended && !final_node) return std::nullopt;
      if (!replay) continue;
      if (!needs_registers) return replay;
      EmulationTrace& trace = *run->emulator.get_trace();
      if (!final_node || trace.get_execution_count() != visited_count) break;
      replay->registers = extract_live_registers(*final_node, run->emulator, trace.compute_all_lane_bits());
      return replay;
    }

    if (traced_runs_.size() == max_trace_count) traced_runs_.pop_back();
    auto run = std::make_unique<Run>(*program_, thread);
    run->may_speculate = true;
    run->emulator.start_trace(threads_);
    std::size_t execution_count = 0;
    const std::optional<NodeId> node = run_thread(*run, [&](const Instruction& instruction) {
      const Execution execution = run->emulator.compute_execution(instruction, run->speculated_branch_count != 0);
      if (++execution_count > visited_count) return visit(execution);
      return replay && execution_count == visited_count;
    });
    if (node && replay && needs_registers)
      replay->registers = extract_live_registers(*node, run->emulator, run->emulator.get_system().get_bits());
    traced_runs_.emplace(traced_runs_.begin(), std::move(run), node);
    return replay;
  }

  // NOLINTBEGIN(misc-no-recursion): limited by max_shuffle_depth.

  /// Returns the node of the target at which `is_final` returned true.
  std::optional<NodeId> run_thread(Run& run, const std::function<bool(const Instruction&)>& is_final) {
    std::optional<NodeId> node = plan_.find_next_node(ControlFlowGraph::entry);
    for (std::size_t count = 0; node && count < max_emulated_step_count; ++count) {
      run.node = *node;
      const Instruction& instruction = graph_.get_instruction(*node);
      if (instruction.pc == target_pc_ && is_final(instruction)) return node;
      ++step_count_;
      if (run.comparisons) run.comparisons->record_instruction(instruction, run.emulator);
      const bool ends_speculation = instruction.pc == target_pc_ && run.speculated_region != nullptr;
      node = ends_speculation ? skip_region(*std::exchange(run.speculated_region, nullptr), run)
                              : execute_node(*node, instruction, run);
      if (node) node = plan_.find_next_node(*node);
    }
    run.is_path_unknown |= node.has_value();
    return std::nullopt;
  }

  Registers extract_live_registers(NodeId node, const ThreadEmulator& emulator, std::span<const KnownBits> bits) const {
    const Thread& thread = emulator.get_thread();
    Registers registers =
        extract_registers(emulator.get_registers(), thread.registers.size(), thread.uniform_registers.size(), bits);
    const auto drop_stale_values = [&](Registers::File& file, OperandKind kind) {
      for (std::size_t i = 0; i < file.size(); ++i) {
        if (file[i] && !plan_.is_register_live(node, {kind, static_cast<std::uint8_t>(i)})) file[i].reset();
      }
    };
    drop_stale_values(registers.general, OperandKind::general_register);
    drop_stale_values(registers.uniform, OperandKind::uniform_register);
    drop_stale_values(registers.predicates, OperandKind::predicate);
    drop_stale_values(registers.uniform_predicates, OperandKind::uniform_predicate);
    return registers;
  }

 private:
  const ShuffleInputs& get_shuffle_inputs(std::uint64_t lane, unsigned shuffle_depth) {
    const auto [entry, is_new] = shuffle_inputs_.try_emplace({lane, shuffle_depth});
    const auto source = std::ranges::find(threads_, lane, [](const Thread& thread) { return thread.lane.id; });
    if (is_new && source != threads_.end()) {
      Run run(*program_, *source);
      run.shuffle_depth = shuffle_depth;
      run_thread(run, [](const Instruction&) { return false; });
      entry->second = std::move(run.shuffle_inputs);
    }
    return entry->second;
  }

  /// Lanes execute a shuffle together, so this lane's nth execution matches the source lane's nth.
  void execute_shuffle(NodeId node, const Instruction& instruction, Run& run) {
    const std::optional<Broadcast> broadcast = run.emulator.execute_shuffle(instruction);
    if (!broadcast) return;
    std::vector<KnownBits>& own_inputs = run.shuffle_inputs[node];
    // Not an observation: it is used only if this lane is the source, which no other lane of a trace is.
    own_inputs.push_back(run.emulator.get_system().get_bits()[broadcast->value.id]);
    const auto lane = broadcast->source_lane.get_constant();
    const bool is_own_lane = lane && run.emulator.is_lane(broadcast->source_lane);
    if (!lane || (!is_own_lane && run.shuffle_depth == 0)) return;
    const ShuffleInputs& inputs = is_own_lane ? run.shuffle_inputs : get_shuffle_inputs(*lane, run.shuffle_depth - 1);
    const auto values = inputs.find(node);
    if (values == inputs.end() || values->second.size() < own_inputs.size()) return;
    if (const auto value = values->second[own_inputs.size() - 1].get_constant()) {
      run.emulator.assign_register(instruction.results[1], run.emulator.make_constant(*value));
    }
  }

  /// Such a lane wins an election, and agrees with itself in a copy to a uniform register that compares the lanes.
  void execute_as_sole_lane(NodeId node, const Instruction& instruction, ThreadEmulator& emulator) const {
    const bool is_executed = emulator.compute_condition(instruction).get_constant() == 1;
    const bool is_copy = instruction.mnemonic == "R2UR" && instruction.results.size() == 2 &&
                         !instruction.sources.empty() && plan_.is_register_live(node, instruction.sources[0]);
    const Term source = is_copy ? emulator.read_operand(instruction.sources[0]) : Term{};
    emulator.execute_instruction(instruction);
    if (is_executed && instruction.mnemonic == "ELECT")
      emulator.assign_register(instruction.results[0], emulator.make_constant(1));
    if (!is_executed || !is_copy) return;
    emulator.assign_register(instruction.results[0], emulator.make_constant(0));
    emulator.assign_register(instruction.results[1], source);
  }

  /// Returns the next node, or nothing if the thread ends or cannot be followed.
  std::optional<NodeId> execute_node(NodeId node, const Instruction& instruction, Run& run) {
    const std::span<const NodeId> successors = graph_.get_successors(node);
    if (!has_bounded_effects(instruction) || instruction.operation == Operation::trap || successors.empty()) {
      run.is_path_unknown = instruction.operation != Operation::exit;
      return std::nullopt;
    }
    // Instructions outside the slice are skipped, so the executor's record of the block would be incomplete.
    run.emulator.begin_basic_block();
    if (graph_[node].is_opaque_call) {
      run.emulator.clobber_registers(graph_.get_effects(node).written);
    } else if (instruction.operation == Operation::shuffle) {
      execute_shuffle(node, instruction, run);
    } else if (run.is_sole_lane && instruction.operation == Operation::other) {
      execute_as_sole_lane(node, instruction, run.emulator);
    } else if (is_jump(instruction.operation)) {
      return follow_jump(node, instruction, run);
    } else {
      run.emulator.execute_instruction(instruction);
      if (node == stack_initializer_) initialize_stack_pointer(node, run.emulator);
    }
    return successors.front();
  }
  // NOLINTEND(misc-no-recursion)

  /// Without its value, no spill or local variable could be followed.
  void initialize_stack_pointer(NodeId node, ThreadEmulator& emulator) {
    const Operand stack_pointer{OperandKind::general_register, launch_format::stack_pointer};
    if (emulator.read_operand(stack_pointer).get_constant()) return;
    if (!std::exchange(has_searched_stack_, true))
      initial_stack_pointer_ = compute_initial_stack_pointer(graph_, node, threads_);
    if (initial_stack_pointer_)
      emulator.assign_register(stack_pointer, emulator.make_constant(*initial_stack_pointer_));
  }

  std::optional<NodeId> follow_jump(NodeId node, const Instruction& instruction, Run& run) {
    const std::span<const NodeId> successors = graph_.get_successors(node);
    // A branch on divergence alone leads to slower code with the same results.
    const bool is_on_divergence = instruction.modifiers.conditional && instruction.guard.is_true() &&
                                  std::ranges::none_of(instruction.sources, &Operand::is_predicate);
    const auto is_taken =
        is_on_divergence ? std::optional<std::uint64_t>(0) : run.emulator.compute_condition(instruction).get_constant();
    if (instruction.operation == Operation::exit) {
      if (!is_taken) return speculate_branch(node, run);
      return is_taken == 0 ? std::optional(successors.front()) : std::nullopt;
    }
    if (successors.size() == 1) return successors.front();

    const auto matches_condition = [&](NodeId successor) {
      return is_taken == (graph_[successor].pc == instruction.pc + instruction_size ? 0 : 1);
    };
    if (instruction.operation != Operation::indirect_branch &&
        std::ranges::count_if(successors, matches_condition) == 1) {
      return *std::ranges::find_if(successors, matches_condition);
    }
    if (const auto target = is_taken == 1 ? run.emulator.compute_target(instruction) : std::nullopt) {
      const auto match = std::ranges::find(successors, *target, [&](NodeId successor) { return graph_[successor].pc; });
      if (match != successors.end()) return *match;
    }
    const std::optional<BranchRegion>& region = plan_.get_region(node);
    if (region) return skip_region(*region, run);
    return run.comparisons ? bypass_target(node, run) : speculate_branch(node, run);
  }

  /// If one side of the branch is the call of a failed assert, notes what the branch compares and takes the other.
  std::optional<NodeId> bypass_target(NodeId node, Run& run) const {
    const std::span<const NodeId> successors = graph_.get_successors(node);
    run.is_path_unknown = successors.size() != 2 || plan_.leads_directly_to_target(successors[0]) ==
                                                        plan_.leads_directly_to_target(successors[1]);
    if (run.is_path_unknown) return std::nullopt;
    run.comparisons.value().collect_branch_bounds(run.bounds ? *run.bounds : run.bounds.emplace());
    return successors[plan_.leads_directly_to_target(successors[0]) ? 1 : 0];
  }

  static NodeId skip_region(const BranchRegion& region, Run& run) {
    run.emulator.clobber_registers(region.effects.written);
    if (run.comparisons) run.comparisons.emplace();
    return region.join;
  }

  /// Goes towards the target. Where the paths join, what either of them writes becomes unknown.
  std::optional<NodeId> speculate_branch(NodeId node, Run& run) {
    run.is_path_unknown = !run.may_speculate || ++run.speculated_branch_count > max_speculated_branch_count;
    if (run.is_path_unknown) return std::nullopt;
    if (run.speculated_region == nullptr && graph_.get_successors(node).size() > 1) {
      const std::optional<BranchRegion>& region = plan_.get_region_around_target(node);
      // An unrolled loop is bypassed if it has too few iterations. Entering it covers every iteration.
      const std::span<const NodeId> successors = graph_.get_successors(node);
      if (region && region->repeats_target && std::ranges::count(successors, region->join) != 0)
        return successors[successors[0] == region->join ? 1 : 0];
      // The exit branch of a loop has a region too, but that ends outside the loop.
      if (region && plan_.find_next_node(region->join)) run.speculated_region = &*region;
    }
    return plan_.select_nearest_successor(node);
  }

  std::unique_ptr<const Program> program_;
  std::span<const Thread> threads_;
  Address target_pc_;
  std::unique_ptr<EmulationPlan> own_plan_;
  EmulationPlan& plan_;
  const ControlFlowGraph& graph_ = plan_.get_graph();
  std::optional<NodeId> stack_initializer_ = find_stack_initializer(graph_);
  std::optional<std::uint32_t> initial_stack_pointer_;
  bool has_searched_stack_ = false;
  std::size_t step_count_ = 0;                                                  ///< Of all runs.
  std::map<std::pair<std::uint64_t, unsigned>, ShuffleInputs> shuffle_inputs_;  ///< By lane and depth.

  /// Latest first, each with the node of the target if it was stopped there.
  std::vector<std::pair<std::unique_ptr<Run>, std::optional<NodeId>>> traced_runs_;
};

ForwardEmulator::ForwardEmulator(std::unique_ptr<const Program> program, std::span<const Thread> warp,
                                 Address target_pc)
    : warp_(std::make_unique<WarpEmulator>(std::move(program), warp, target_pc, nullptr)) {}

ForwardEmulator::ForwardEmulator(const CodeMap& code, std::span<const Thread> warp, Address target_pc)
    : warp_(std::make_unique<WarpEmulator>(std::make_unique<GridProgram>(code, *warp.front().warp), warp, target_pc,
                                           &get_grid_plan(code, warp.front().grid(), target_pc))) {}

ForwardEmulator::ForwardEmulator(ForwardEmulator&&) noexcept = default;
ForwardEmulator& ForwardEmulator::operator=(ForwardEmulator&&) noexcept = default;
ForwardEmulator::~ForwardEmulator() = default;

std::optional<LaneReplay> ForwardEmulator::run_until(const Thread& thread,
                                                     const std::function<bool(const Execution&)>& is_final) {
  return warp_->find_execution(thread, is_final, true);
}

void ForwardEmulator::scan_executions(const Thread& thread, const std::function<bool(const Execution&)>& is_final) {
  warp_->find_execution(thread, is_final, false);
}

CopyHistory ForwardEmulator::emulate_copies(const Thread& issuer) {
  WarpEmulator::Run run(warp_->get_program(), issuer);
  run.is_sole_lane = true;
  CopyHistory history;
  const std::optional<NodeId> node = warp_->run_thread(run, [&](const Instruction& instruction) {
    Execution execution = run.emulator.compute_execution(instruction);
    if (execution.is_speculative || execution.accesses.empty()) return true;
    if (execution.accesses.front().is_skipped) return false;
    history.copies.push_back(
        {.participation = Participation::certain,
         .accesses = std::move(execution.accesses),
         .registers = warp_->extract_live_registers(run.node, run.emulator, run.emulator.get_system().get_bits()),
         .is_assumed = true});
    return history.copies.size() == max_copy_count;
  });
  history.is_complete = !node && !run.is_path_unknown;
  history.has_finished = history.is_complete && !warp_->get_plan().may_reach_target(issuer.lane.pc);
  return history;
}

std::optional<Execution> ForwardEmulator::find_past_execution(const Thread& thread) {
  if (warp_->get_plan().may_reach_target(thread.lane.pc)) return std::nullopt;
  WarpEmulator::Run run(warp_->get_program(), thread);
  const auto is_executed = [&](const Instruction& instruction) {
    return run.emulator.compute_condition(instruction).get_constant() == 1;
  };
  if (!warp_->run_thread(run, is_executed)) return std::nullopt;
  return run.emulator.compute_execution(warp_->get_program().get_instruction(warp_->get_target_pc()));
}

EmulationSummary ForwardEmulator::visit_executions(const Thread& thread,
                                                   const std::function<bool(ThreadEmulator&, bool)>& visit) {
  const std::size_t previous_step_count = warp_->get_step_count();
  WarpEmulator::Run run(warp_->get_program(), thread);
  run.may_speculate = true;
  const std::optional<NodeId> node = warp_->run_thread(
      run, [&](const Instruction&) { return !visit(run.emulator, run.speculated_branch_count != 0); });
  return {warp_->get_step_count() - previous_step_count,
          !node && !run.is_path_unknown && run.speculated_branch_count == 0};
}

void ForwardEmulator::set_warp(std::span<const Thread> warp) { warp_->set_threads(warp); }

BranchComparisons ForwardEmulator::find_deciding_comparisons(const Thread& thread) {
  WarpEmulator::Run run(warp_->get_program(), thread);
  run.comparisons.emplace();
  const auto is_executed = [&](const Instruction& instruction) {
    return run.emulator.compute_condition(instruction).get_constant() != 0;
  };
  const std::optional<NodeId> node = warp_->run_thread(run, is_executed);
  if (run.bounds) return node || run.is_path_unknown ? BranchComparisons{} : BranchComparisons{.bounds = *run.bounds};
  if (!node || !run.comparisons) return {};
  const Instruction& target = warp_->get_program().get_instruction(warp_->get_target_pc());
  if (run.emulator.compute_condition(target).get_constant() != 1) return {};
  run.comparisons->record_instruction(target, run.emulator);
  return run.comparisons->collect_branch_comparisons(run.emulator);
}

}  // namespace gpucore::sass
