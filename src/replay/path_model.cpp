#include "replay/path_model.hpp"

#include <algorithm>

#include "messages/catalog/replay.hpp"

namespace gpucore::sass {
namespace {

constexpr std::size_t max_split_edge_count = 4;

/// A warp stops within a few thousand cycles of its fault, so a loop after it runs far fewer than 2^24 iterations.
constexpr unsigned skid_iteration_bits = 24;

std::size_t estimate_variable_count(const Program& program, const std::vector<StepRole>& roles) {
  const std::size_t count_per_step = program.has_variables() ? 3 : 5;
  const auto step_count = std::ranges::count_if(roles, [](StepRole role) { return role >= StepRole::live; });
  return ConstraintSystem::usual_size + count_per_step * static_cast<std::size_t>(step_count);
}

/// The first general or uniform register that is in both sets.
SymbolName name_common_register(const RegisterSet& set, const RegisterSet& other) {
  const bool is_general = (set.general & other.general).any();
  const std::size_t number = (is_general ? set.general & other.general : set.uniform & other.uniform)._Find_first();
  return {to_text(Operand{is_general ? OperandKind::general_register : OperandKind::uniform_register,
                          static_cast<std::uint8_t>(number)})};
}

/// Whether the warp can switch to other lanes at an instruction that neither branches nor reconverges.
bool may_yield(const Instruction& instruction) {
  using enum Operation;
  const Operation operation = instruction.operation;
  return is_jump(operation) || operation == sleep || operation == mbarrier_wait || operation == barrier_wait ||
         operation == cluster_wait || instruction.mnemonic == "YIELD";
}

}  // namespace

Registers extract_registers(const RegisterTerms& terms, std::size_t general_count, std::size_t uniform_count,
                            std::span<const KnownBits> bits) {
  const auto extract_file = [&](std::span<const Term> file, std::size_t count) {
    Registers::File values(count);
    for (std::size_t i = 0; i < std::min(count, file.size()); ++i) {
      if (file[i] && bits[file[i].id].is_known()) values[i] = static_cast<std::uint32_t>(bits[file[i].id].ones);
    }
    return values;
  };
  return {extract_file(terms.general, general_count), extract_file(terms.uniform, uniform_count),
          extract_file(terms.predicates, true_predicate), extract_file(terms.uniform_predicates, true_predicate)};
}

PathModel::PathModel(PathContext& context, ExecutionPath path)
    : PathModel(context, path, slice_path(context.graph, path)) {}

PathModel::PathModel(PathContext& context, ExecutionPath& path, const std::vector<StepRole>& roles)
    : SymbolicExecutor(context.graph.get_program(), estimate_variable_count(context.graph.get_program(), roles)),
      context_(context),
      path_(std::move(path)) {
  records_.reserve(path_.steps.size());
  for (const StepRole role : roles) add_step(role);
}

void PathModel::add_gap(const Step& step) {
  const Gap& gap = step.gap->get_gap(step.node);
  records_.back().gap = &gap;
  if (path_.models_loops) {
    const bool is_skid = is_after_target() && context_.mode == ReplayMode::fault;
    context_.loops.apply_gap(step, is_skid ? skid_iteration_bits : default_iteration_bits, *this);
  } else {
    clobber_registers(gap.effects.written);
  }
  if (gap.effects.clobbers_memory) memory_.add_event({});
  reconverges_after_target_ |= is_after_target() && gap.effects.reconverges;
  branches_after_target_ |= is_after_target();
}

void PathModel::add_step(StepRole role) {
  static const Gap no_gap;
  const ControlFlowGraph& graph = context_.graph;
  const Step& step = path_.steps[records_.size()];
  const FlowNode& node = graph[step.node];
  StepRecord& record = records_.emplace_back(StepRecord{&no_gap.effects, &no_gap});
  if (step.gap != nullptr) add_gap(step);
  if (graph.get_predecessors(step.node).size() > 1) begin_basic_block();
  const bool is_stop = records_.size() == path_.steps.size();
  if (is_stop && !is_at_target()) return;
  if (role == StepRole::identity || (role == StepRole::dead && !is_after_target())) {
    record.effects = &graph.get_effects(step.node);
    record.is_self_copy = role == StepRole::identity;
    if (role == StepRole::dead) discard_registers(record.effects->written);
    return;
  }

  const Instruction& instruction = graph.get_instruction(step.node);
  if (is_at_target()) record_target(instruction);
  if (is_stop) return;
  record.effects = &graph.get_effects(step.node);
  record.is_guarded = !instruction.guard.is_true();
  record.is_load = instruction.operation == Operation::load && !instruction.accesses.empty() &&
                   instruction.accesses[0].space != AddressSpace::constant;
  record.is_self_copy = role == StepRole::operand && instruction.operation == Operation::move &&
                        record.effects->read == record.effects->written;
  if (is_after_target()) {
    reconverges_after_target_ |= record.effects->reconverges;
    yields_after_target_ |= may_yield(instruction);
    branches_after_target_ |=
        node.is_opaque_call || graph.get_successors(step.node).size() > 1 || node.operation == Operation::exit;
  }

  if (role == StepRole::dead) return discard_registers(record.effects->written);
  if (node.is_opaque_call) {
    clobber_registers(record.effects->written);
    memory_.add_event({});
    return;
  }
  if (is_jump(instruction.operation)) add_branch_condition(instruction);
  if (record.is_guarded && instruction.guard.kind == OperandKind::predicate) {
    record.lane_guard = read_operand(instruction.guard);
  }
  if (instruction.operation == Operation::shuffle) {
    if (const auto broadcast = execute_shuffle(instruction)) broadcasts_.emplace_back(records_.size() - 1, *broadcast);
  } else {
    execute_instruction(instruction);
  }
  if (role == StepRole::operand && instruction.known()) record_results(instruction);
}

void PathModel::record_results(const Instruction& instruction) {
  const auto result = std::ranges::find_if(instruction.results, &Operand::is_register);
  if (result == instruction.results.end() || result->is_zero()) return;
  std::array<Term, 2>& words = records_.back().result;
  for (unsigned word = 0; word < result->words; ++word) {
    if (word < words.size()) words.at(word) = read_operand(*result, word);
    if (is_at_target()) target_results_.push_back(read_operand(*result, word));
  }
}

void PathModel::add_branch_condition(const Instruction& instruction) {
  const Step& next = path_.steps[records_.size()];
  const Address fallthrough = instruction.pc + instruction_size;
  if (next.gap != nullptr || instruction.target == fallthrough) return;
  const bool is_taken = context_.graph[next.node].pc != fallthrough;
  const bool may_jump_to_fallthrough =
      instruction.operation == Operation::indirect_branch || instruction.operation == Operation::return_from_call;
  // BRA.DIV and BRA.CONV depend on the other lanes.
  if (instruction.modifiers.conditional || (!is_taken && may_jump_to_fallthrough)) return;
  branches_.emplace_back(compute_condition(instruction), is_taken);
}

void PathModel::record_target(const Instruction& instruction) {
  // Reading a register gives it a variable, which later facts can then constrain.
  const auto read_file = [&](OperandKind kind, std::size_t count) {
    for (std::uint8_t i = 0; i < std::min<std::size_t>(count, zero_register); ++i) read_operand({kind, i});
  };
  read_file(OperandKind::general_register, context_.general_register_count);
  read_file(OperandKind::uniform_register, context_.uniform_register_count);
  read_file(OperandKind::predicate, true_predicate);
  read_file(OperandKind::uniform_predicate, true_predicate);
  target_registers_ = get_registers();
  target_guard_ = instruction.known() ? read_operand(instruction.guard) : make_constant(1);

  RegisterSet required;
  for (const MemoryAccess& access : instruction.accesses) {
    AccessTerms& terms = accesses_.emplace_back(
        AccessTerms{compute_address(instruction, access), compute_condition(instruction, access)});
    terms.registers.add(access.base);
    terms.registers.add(access.uniform);
    required |= terms.registers;
  }
  if (required.general.none()) {
    for (std::size_t i = records_.size() - 1; i-- > 0 && !supplier_guard_;) {
      if (records_[i].effects->written.intersects(required)) supplier_guard_ = records_[i].lane_guard;
      if (records_[i].gap->effects.written.intersects(required)) break;
    }
  }
  if (context_.mode == ReplayMode::operands) {
    for (const Operand& source : instruction.sources) {
      target_operands_.push_back(source.words > 1 ? read_pair(source) : read_operand(source));
      required.add(source);
    }
  }
  required.add(instruction.guard);
  slice_ = compute_slice(required);
}

PathModel::Slice PathModel::compute_slice(RegisterSet required) const {
  const std::size_t target = path_.target_step.value_or(0);
  Slice slice{std::vector<bool>(target), {}, required};
  for (std::size_t i = target + 1; i-- > 0;) {
    const StepRecord& record = records_[i];
    if (i < target && record.effects->writes_any(required)) {
      slice.steps[i] = true;
      if (!record.is_guarded) required -= record.effects->written;
      required |= record.effects->read;
      slice.registers |= record.effects->read;
    }
    if (path_.steps[i].gap != nullptr && record.gap->effects.written.intersects(required)) {
      slice.gaps.push_back(i);
      // The values on entry to a modelled loop still matter.
      if (!path_.models_loops || !record.gap->is_loop) required -= record.gap->effects.written;
    }
  }
  return slice;
}

std::vector<ExecutionPath> PathModel::split_path() const {
  if (!path_.target_step) return {};
  const std::size_t target = *path_.target_step;
  std::vector<std::size_t> gaps;
  for (std::size_t i = target + 1; i < records_.size(); ++i) {
    // Peeling an iteration off a loop after the target leaves the same gap.
    const Gap& gap = *records_[i].gap;
    if (!gap.is_loop && gap.effects.written.intersects(slice_.registers)) gaps.push_back(i);
  }
  gaps.insert(gaps.end(), slice_.gaps.begin(), slice_.gaps.end());
  for (const auto& [load, store] : memory_.find_staged_loads()) {
    for (std::size_t i = store->step + 1; slice_.contains(load->step) && i < records_.size(); ++i) {
      const Gap& gap = *records_[i].gap;
      if (!gap.is_loop && gap.effects.written.intersects(records_[store->step].effects->read)) gaps.push_back(i);
    }
  }

  for (const std::size_t index : gaps) {
    const Step& join = path_.steps[index];
    const std::vector<DominatorChain> chains = join.gap->make_incoming_chains(join.node);
    if (index == 0 || chains.size() > max_split_edge_count) continue;
    std::vector<ExecutionPath> paths;
    for (const DominatorChain& chain : chains) {
      ExecutionPath& path = paths.emplace_back(path_);
      path.steps[index] = chain.back();
      path.steps.insert(path.steps.begin() + static_cast<std::ptrdiff_t>(index), chain.begin(), chain.end() - 1);
      if (index <= target) path.target_step = target + chain.size() - 1;
    }
    return paths;
  }
  return {};
}

const RegisterSet& PathModel::get_registers_written_off_path() const {
  if (written_off_path_) return *written_off_path_;
  const ControlFlowGraph& graph = context_.graph;
  std::vector<bool> is_on_path(graph.size());
  for (const Step& step : path_.steps) is_on_path[step.node] = true;
  RegisterSet& written = written_off_path_.emplace();
  RegisterSet undecided;
  const RegisterTerms& stop = get_registers();
  for (std::size_t i = 0; i < std::min(context_.uniform_register_count, stop.uniform.size()); ++i)
    undecided.uniform[i] = static_cast<bool>(stop.uniform[i]);
  for (std::uint8_t i = 0; i < true_predicate; ++i) {
    if (stop.uniform_predicates[i]) undecided.add({OperandKind::uniform_predicate, i});
  }
  const auto add_node = [&](NodeId node) {
    if (is_on_path[node] || !graph.get_effects(node).writes_any(undecided)) return false;
    written |= graph.get_effects(node).written;
    undecided -= written;
    return undecided == RegisterSet{};
  };
  // The calls write the most, and can make it unnecessary to decode the rest.
  bool is_done = undecided == RegisterSet{} || std::ranges::any_of(graph.get_opaque_calls(), add_node);
  for (NodeId node = 0; node < graph.size() && !is_done; ++node) is_done = add_node(node);
  return written;
}

/// The registers that the target read, if a lane that is active at the stop has been so ever since. No other lane has
/// then written the uniform ones.
RegisterSet PathModel::get_uninterrupted_operands() const {
  const bool may_have_yielded = reconverges_after_target_ || branches_after_target_ || yields_after_target_;
  return path_.target_step && !may_have_yielded ? records_[*path_.target_step].effects->read : RegisterSet{};
}

/// Whether nothing between two steps can write shared memory, other than the threads that a barrier waits for.
bool PathModel::has_only_barriers_between(std::size_t first_step, std::size_t last_step) const {
  for (std::size_t i = first_step + 1; i <= last_step; ++i) {
    if (records_[i].gap->effects.clobbers_memory) return false;
    if (!records_[i].effects->clobbers_memory) continue;
    const Operation operation = context_.graph.get_instruction(path_.steps[i].node).operation;
    if (operation != Operation::barrier_wait && operation != Operation::store) return false;
  }
  return true;
}

Diagnostic PathModel::describe_overwrite(const AccessTerms& access) const {
  const std::size_t target = path_.target_step.value_or(0);
  for (std::size_t i = target; i < records_.size(); ++i) {
    if (const RegisterSet& written = records_[i].gap->effects.written;
        i > target && written.intersects(access.registers)) {
      return messages::replay_overwritten_in_region(name_common_register(access.registers, written));
    }
    if (const RegisterSet& written = records_[i].effects->written; written.intersects(access.registers)) {
      SymbolName name = name_common_register(access.registers, written);
      return i == target ? messages::replay_overwritten_by_self(std::move(name))
                         : messages::replay_overwritten_later(std::move(name));
    }
  }
  return messages::replay_overwritten_by_warp();
}

Term PathModel::read_special_register(SpecialRegister special) {
  if (special == SpecialRegister::zero) return make_constant(0);
  return special_registers_.emplace_back(special, make_unknown(word_bits)).second;
}

Term PathModel::make_reciprocal(Term divisor) {
  const Term result = make_unknown(word_bits);
  if (get_system().get_definition(divisor.id).relation == Relation::float_up) {
    reciprocals_.push_back({records_.size() - 1, divisor, result});
  }
  return result;
}

// An access that faults does not read or write the memory at its address.
Term PathModel::load_word(const MemoryWord& word) {
  const Term value = make_unknown(word.size * byte_bits);
  if (!is_at_target()) memory_.add_event({MemoryEvent::Kind::load, records_.size() - 1, word, value});
  return value;
}

void PathModel::store_word(const MemoryWord& word, Term value) {
  if (!is_at_target() || context_.mode == ReplayMode::operands) {
    memory_.add_event({MemoryEvent::Kind::store, records_.size() - 1, word, value});
  } else if (word.space == AddressSpace::local) {
    memory_.add_event({});
  }
}

void PathModel::clobber_memory() {
  if (!is_at_target() || context_.mode == ReplayMode::operands) memory_.add_event({});
}

}  // namespace gpucore::sass
