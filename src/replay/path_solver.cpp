#include "replay/path_solver.hpp"

#include <algorithm>

#include "messages/catalog/replay.hpp"
#include "replay/thread_state.hpp"

namespace gpucore::sass {
namespace {

constexpr std::size_t max_address_step_count = 24;

/// Constrains each register of a file whose index `is_selected` accepts to its dumped value.
void constrain_file(Solution& solution, std::span<const Term> terms, const std::vector<std::uint32_t>& values,
                    auto is_selected) {
  const bool is_predicate_file = terms.size() == true_predicate;
  for (std::size_t i = 0; i < std::min(terms.size(), values.size()); ++i) {
    if (terms[i] && is_selected(i))
      solution.add_constraint(terms[i], is_predicate_file ? std::min(values[i], 1U) : values[i]);
  }
}

bool has_bit(std::uint8_t bits, std::size_t index) { return (bits >> index & 1U) != 0; }

}  // namespace

bool is_fully_known(const LaneReplay& lane) {
  return std::ranges::all_of(lane.accesses, &KnownBits::is_known, &ReplayedAccess::address) &&
         std::ranges::all_of(lane.operands, &KnownBits::is_known);
}

bool is_more_precise(const LaneReplay& lane, const LaneReplay& other) {
  const auto is_subset = [](KnownBits a, KnownBits b) { return (a.mask & ~b.mask) == 0; };
  return !std::ranges::equal(lane.accesses, other.accesses, is_subset, &ReplayedAccess::address,
                             &ReplayedAccess::address) ||
         !std::ranges::equal(lane.operands, other.operands, is_subset);
}

bool is_accepted(const LaneReplay& lane, PrecisionFilter filter) {
  return (!filter.requires_known || is_fully_known(lane)) &&
         (filter.baseline == nullptr || is_more_precise(lane, *filter.baseline));
}

LaneGroup::LaneGroup(std::span<const Thread> warp, const Thread& member, std::size_t group_id) : id(group_id) {
  common.general.set();
  common.predicates = make_low_mask(true_predicate);
  for (const Thread& thread : warp) {
    if (!have_same_stop(thread, member)) continue;
    lanes.push_back(&thread);
    for (std::size_t i = 0; i < std::min<std::size_t>(member.registers.size(), zero_register); ++i) {
      if (i >= thread.registers.size() || thread.registers[i] != member.registers[i]) common.general.reset(i);
    }
    for (std::size_t i = 0; i < std::min<std::size_t>(member.predicates.size(), true_predicate); ++i) {
      if (i >= thread.predicates.size() || thread.predicates[i] != member.predicates[i])
        common.predicates &= ~(1U << i);
    }
  }
  is_converged = lanes.size() == warp.size();
  owns_uniform_registers =
      is_converged || std::ranges::all_of(lanes, [](const Thread* lane) { return is_active_lane(*lane); });
}

PathSolver::PathSolver(const PathModel& model, const LaneGroup& group)
    : model_(model), group_(group), solution_(model.get_system()) {
  const Thread& first = *group.lanes.front();
  for (const auto& [special, term] : model.special_registers_) {
    const auto value = compute_special_register(first, special);
    bool is_common = value.has_value();
    for (const Thread* lane : group.lanes) is_common = is_common && compute_special_register(*lane, special) == value;
    if (is_common) solution_.add_constraint(term, *value);
  }
  for (const auto& [condition, is_taken] : model.branches_) solution_.add_constraint(condition, is_taken ? 1 : 0);
  const RegisterTerms& stop = model.get_registers();
  constrain_file(solution_, stop.general, first.registers, [&](std::size_t i) { return group.common.general[i]; });
  constrain_file(solution_, stop.predicates, first.predicates,
                 [&](std::size_t i) { return has_bit(group.common.predicates, i); });
  if (group.owns_uniform_registers) add_uniform_register_facts(first);
  solution_.propagate_constraints();
  group_state_ = solution_.make_checkpoint();
  if (group_state_.is_consistent) propagate_register_facts();
}

/// Lanes on other paths share the uniform registers, which hold what the last lane to execute wrote.
void PathSolver::add_uniform_register_facts(const Thread& thread) {
  const bool is_only_path = group_.is_converged && !model_.reconverges_after_target_;
  RegisterSet excluded = is_only_path ? RegisterSet{} : model_.get_registers_written_off_path();
  excluded -= model_.get_uninterrupted_operands();
  const RegisterTerms& stop = model_.get_registers();
  constrain_file(solution_, stop.uniform, thread.uniform_registers,
                 [&](std::size_t i) { return !excluded.uniform[i]; });
  constrain_file(solution_, stop.uniform_predicates, thread.uniform_predicates,
                 [&](std::size_t i) { return !has_bit(excluded.uniform_predicates, i); });
}

void PathSolver::propagate_register_facts() {
  LaneVector& vector = lane_vector_.emplace(model_.get_system(), solution_.get_bits(), group_.lanes.size());
  const auto constrain_lanes = [&](Term term, auto find_value) {
    if (!term) return;
    vector.add_constraints(term.id, [&](std::size_t lane_index) {
      const std::optional<std::uint32_t> value = find_value(*group_.lanes[lane_index]);
      return value ? KnownBits::make_constant(*value) : KnownBits{};
    });
  };
  for (const auto& entry : model_.special_registers_) {
    constrain_lanes(entry.second, [&](const Thread& lane) { return compute_special_register(lane, entry.first); });
  }
  const RegisterTerms& stop = model_.get_registers();
  for (std::size_t i = 0; i < stop.general.size(); ++i) {
    if (group_.common.general[i] && i < group_.lanes.front()->registers.size()) continue;
    constrain_lanes(stop.general[i], [i](const Thread& lane) {
      return i < lane.registers.size() ? std::optional(lane.registers[i]) : std::nullopt;
    });
  }
  for (std::size_t i = 0; i < stop.predicates.size(); ++i) {
    constrain_lanes(stop.predicates[i], [i](const Thread& lane) {
      return i < lane.predicates.size() ? std::optional(std::min(lane.predicates[i], 1U)) : std::nullopt;
    });
  }
  vector.propagate_constraints();
}

void PathSolver::add_reciprocal_facts() {
  for (const auto& [step, divisor, result] : model_.reciprocals_) {
    const auto nearest = compute_reciprocal(solution_[divisor]);
    if (!nearest || !model_.slice_.contains(step) || solution_[result].is_known()) continue;
    const Solution::Checkpoint checkpoint = solution_.make_checkpoint();
    for (const std::uint32_t value : {*nearest, *nearest - 1, *nearest + 1}) {
      solution_.add_constraint(result, value);
      if (solution_.propagate_constraints()) break;
      solution_.restore_checkpoint(checkpoint);
    }
  }
}

/// Replaces the previous lane's facts. Returns false if the lane cannot have taken the path.
bool PathSolver::add_own_facts(const Thread& thread, Assumptions assumptions) {
  if (!lane_vector_) return false;
  solution_.restore_checkpoint(group_state_);
  const auto lane = std::ranges::find(group_.lanes, thread.lane.id, [](const Thread* other) { return other->lane.id; });
  if (lane == group_.lanes.end() || !lane_vector_->load_lane(lane - group_.lanes.begin(), solution_)) return false;
  if (model_.target_guard_) solution_.add_constraint(model_.target_guard_, assumptions.guard_held ? 1 : 0);
  if (!group_.owns_uniform_registers && is_active_lane(thread)) add_uniform_register_facts(thread);
  if (!solution_.propagate_constraints()) return false;
  if (assumptions.memory != MemoryTrust::thread_private) add_reciprocal_facts();

  // Memory that contradicts the registers has changed since the load. It does not rule the path out.
  const Solution::Checkpoint without_memory = solution_.make_checkpoint();
  model_.memory_.link_loads(solution_, thread, assumptions.memory, model_.slice_.steps);
  if (!solution_.is_consistent()) solution_.restore_checkpoint(without_memory);
  return true;
}

void PathSolver::collect_staged_words(Assumptions assumptions) {
  std::vector<StagedWord>& words = staged_words_.emplace();
  auto pairs = model_.memory_.find_staged_loads();
  std::erase_if(pairs, [&](const auto& pair) {
    return !model_.slice_.contains(pair.first->step) ||
           !model_.has_only_barriers_between(pair.second->step, pair.first->step);
  });
  for (const Thread* lane : group_.lanes) {
    if (pairs.empty() || !add_own_facts(*lane, assumptions)) continue;
    for (const auto& [load, store] : pairs) {
      const auto address = solution_[store->word.address].get_constant();
      if (address && solution_[store->word.guard].get_constant() == 1)
        words.push_back({load, *address, solution_[store->value]});
    }
  }
}

void PathSolver::add_staged_facts() {
  const Solution::Checkpoint checkpoint = solution_.make_checkpoint();
  for (const auto& [load, address, value] : staged_words_.value()) {
    if (solution_[load->word.address].get_constant() == address) solution_.add_constraint(load->value.id, value);
  }
  if (!solution_.propagate_constraints()) solution_.restore_checkpoint(checkpoint);
}

/// As add_own_facts(), with the values that the lane received from other lanes of the group.
bool PathSolver::add_all_facts(const Thread& thread, Assumptions assumptions) {
  const bool uses_staged_words = assumptions.memory == MemoryTrust::staged;
  if (uses_staged_words && !staged_words_) collect_staged_words(assumptions);
  if (!add_own_facts(thread, assumptions)) return false;
  std::vector<std::pair<Term, KnownBits>> received;
  for (const auto& [step, broadcast] : model_.broadcasts_) {
    const auto lane = solution_[broadcast.source_lane].get_constant();
    if (!lane || !model_.slice_.contains(step) || solution_[broadcast.result].is_known()) continue;
    const auto source = std::ranges::find(group_.lanes, *lane, [](const Thread* other) { return other->lane.id; });
    if (source == group_.lanes.end()) continue;
    if (add_own_facts(**source, assumptions)) received.emplace_back(broadcast.result, solution_[broadcast.value]);
    add_own_facts(thread, assumptions);
    const Solution::Checkpoint own_state = solution_.make_checkpoint();
    for (const auto& [result, bits] : received) solution_.add_constraint(result.id, bits);
    if (!solution_.propagate_constraints()) {
      solution_.restore_checkpoint(own_state);
      break;
    }
  }
  if (uses_staged_words) add_staged_facts();
  return true;
}

void PathSolver::enumerate_addresses(const Thread& thread, std::size_t access_index, const ValueFilter& is_excluded,
                                     CaseValues& addresses) {
  if (add_all_facts(thread, {.memory = MemoryTrust::unwritten}))
    enumerate_cases(solution_, model_.accesses_[access_index].address, is_excluded, addresses);
}

bool PathSolver::is_feasible(const Thread& thread, Assumptions assumptions) {
  return add_own_facts(thread, assumptions);
}

std::optional<MissingData> PathSolver::find_missing_data(Term address, const Thread& thread) {
  MissingData missing;
  std::vector<VariableId> inputs;
  std::vector<bool> is_required(address.id + 1);
  is_required[address.id] = true;
  for (VariableId id = address.id; id > 0; --id) {
    if (!is_required[id] || solution_[id].is_known()) continue;
    const Definition& definition = model_.get_system().get_definition(id);
    is_required[definition.a] = is_required[definition.b] = is_required[definition.c] = true;
    if (definition.relation != Relation::input) continue;
    const auto broadcast =
        std::ranges::find(model_.broadcasts_, id, [](const auto& entry) { return entry.second.result.id; });
    const Term source =
        broadcast != model_.broadcasts_.end() ? broadcast->second.source_lane : model_.memory_.find_common_source(id);
    const auto location = source ? solution_[source].get_constant() : std::nullopt;
    if (!location || thread.resolve_generic(*location).space == AddressSpace::local) return std::nullopt;
    missing.sources.push_back(*location);
    inputs.push_back(id);
  }
  const Solution::Checkpoint checkpoint = solution_.make_checkpoint();
  for (const VariableId id : inputs)
    solution_.add_constraint(id, KnownBits::make_constant(solution_[id].get_min_value()));
  if (solution_.propagate_constraints()) missing.trial_address = solution_[address];
  solution_.restore_checkpoint(checkpoint);
  return missing;
}

Diagnostic PathSolver::explain_unknown_address(std::size_t access_index) {
  const auto [overwrite, is_new] = overwrites_.try_emplace(access_index);
  if (is_new) overwrite->second = model_.describe_overwrite(model_.accesses_[access_index]);
  bool has_unknown_load = false;
  for (std::size_t i = 0; i < model_.slice_.steps.size() && !has_unknown_load; ++i) {
    const PathModel::StepRecord& record = model_.records_[i];
    has_unknown_load =
        record.is_load && model_.slice_.steps[i] && record.result[0] && !solution_[record.result[0]].is_known();
  }
  return messages::replay_unrecoverable(
      make_phrase(overwrite->second),
      make_phrase(has_unknown_load ? messages::replay_missing_load() : messages::replay_missing_inputs()));
}

ReplayedAccess PathSolver::describe_access(const PathModel::AccessTerms& access, const Thread& thread) const {
  const auto find_base = [&](Term address) {
    return model_.base_pointers_.find_base_parameter(address, [&](Term term) { return solution_[term]; });
  };
  const LoadDependences loads = model_.memory_.find_dependences(access.address, solution_, thread);
  ReplayedAccess result{.address = solution_[access.address],
                        .is_skipped = solution_[access.condition].get_constant() == 0,
                        .base_parameter = find_base(access.address),
                        .depends_on_load = loads.has_load,
                        .range = compute_range(solution_, access.address)};
  for (const auto& [source, size] : loads.global_loads) {
    if (const auto address = solution_[source].get_constant())
      result.sources.push_back({*address, find_base(source), size});
  }
  return result;
}

std::optional<LaneReplay> PathSolver::solve_lane(const Thread& thread, Assumptions assumptions,
                                                 PrecisionFilter filter) {
  if (!add_all_facts(thread, assumptions)) return std::nullopt;
  LaneReplay lane;
  for (const PathModel::AccessTerms& access : model_.accesses_) lane.accesses.push_back({solution_[access.address]});
  for (const Term operand : model_.target_operands_) lane.operands.push_back(solution_[operand]);
  if (!is_accepted(lane, filter)) return lane;

  for (std::size_t i = 0; i < model_.accesses_.size(); ++i) {
    lane.accesses[i] = describe_access(model_.accesses_[i], thread);
    if (lane.accesses[i].address.is_known()) continue;
    lane.missing_data = lane.unavailable_reason ? std::nullopt : find_missing_data(model_.accesses_[i].address, thread);
    lane.unavailable_reason = explain_unknown_address(i);
  }
  lane.passed_branch = model_.branches_after_target_;
  lane.registers = extract_registers(model_.target_registers_, model_.context_.general_register_count,
                                     model_.context_.uniform_register_count, solution_.get_bits());
  for (const Term result : model_.target_results_) lane.results.push_back(solution_[result]);
  lane.supplied_address = model_.supplier_guard_ && solution_[model_.supplier_guard_].get_constant() == 1;
  return lane;
}

std::vector<AddressStep> PathSolver::find_address_steps(const Thread& thread, Assumptions assumptions,
                                                        std::size_t access_index) {
  if (access_index >= model_.accesses_.size() || !add_all_facts(thread, assumptions)) return {};
  const PathModel::Slice slice = model_.compute_slice(model_.accesses_[access_index].registers);
  std::vector<AddressStep> steps;
  for (std::size_t i = slice.steps.size(); i-- > 0 && steps.size() < max_address_step_count;) {
    if (!slice.steps[i] || model_.records_[i].is_self_copy) continue;
    const auto [low, high] = model_.records_[i].result;
    KnownBits result = low ? solution_[low] : KnownBits{};
    if (high) result = result | solution_[high] << word_bits;
    steps.push_back({model_.context_.graph[model_.path_.steps[i].node].pc, result.get_constant()});
  }
  std::ranges::reverse(steps);
  return steps;
}

}  // namespace gpucore::sass
