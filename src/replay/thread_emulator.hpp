// The SymbolicExecutor of one dumped thread, whose inputs are constants wherever the dump has them.
#pragma once

#include <map>

#include "replay/emulation_trace.hpp"

namespace gpucore::sass {

class ThreadEmulator final : public SymbolicExecutor {
 public:
  ThreadEmulator(const Program& program, const Thread& thread) : SymbolicExecutor(program), thread_(thread) {}

  const Thread& get_thread() const { return thread_; }

  /// Starts a trace for the other lanes of `warp`. It must precede the first instruction.
  void start_trace(std::span<const Thread> warp);

  /// It is speculative if it is unknown whether the guard holds, or if `follows_speculation`.
  Execution compute_execution(const Instruction& instruction, bool follows_speculation = false);

  /// Calls `visit` with each execution by another `thread` of the warp from `first_index` on, until it returns true.
  /// start_trace() must have been called, and no instruction may be executed afterwards.
  EmulationTrace::Outcome evaluate_lane(const Thread& thread, std::size_t first_index,
                                        const std::function<bool(const Execution&)>& visit);

  /// Null before start_trace().
  EmulationTrace* get_trace() { return trace_.get(); }

  /// Whether this thread is the lane with that id. A trace holds only for lanes that give the same answer.
  bool is_lane(Term lane_id);

  /// The target of a jump or call through registers.
  std::optional<Address> compute_target(const Instruction& instruction);

  /// The global loads that `terms` were computed from, latest first. The words of one load are merged.
  std::vector<DataSource> find_source_loads(std::span<const Term> terms);

  bool has_global_loads() const { return !global_loads_.empty(); }

  Term make_reciprocal(Term divisor) override;

 private:
  Term make_word(std::optional<std::uint32_t> value) { return value ? make_constant(*value) : make_unknown(word_bits); }
  Term make_varying_word(std::optional<std::uint32_t> value);
  std::optional<SpaceAddress> find_location(const MemoryWord& word);
  Term read_aligned_word(const MemoryWord& word, SpaceAddress location, bool has_variable_offset);
  Term read_special_register(SpecialRegister special) override;
  Term load_word(const MemoryWord& word) override;
  void store_word(const MemoryWord& word, Term value) override;

  const Thread& thread_;
  std::span<const Thread> warp_;
  std::unique_ptr<EmulationTrace> trace_;
  BasePointerFinder base_pointers_{*this};
  std::map<std::pair<AddressSpace, Address>, Term> stored_words_;
  std::vector<std::pair<VariableId, MemoryWord>> global_loads_;  ///< In execution order.
};

}  // namespace gpucore::sass
