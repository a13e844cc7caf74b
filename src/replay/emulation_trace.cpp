#include "replay/emulation_trace.hpp"

#include <map>

#include "replay/thread_state.hpp"

namespace gpucore::sass {

Execution evaluate_execution(const ExecutionTerms& terms, std::span<const KnownBits> bits,
                             BasePointerFinder& base_pointers) {
  Execution execution{.is_speculative = terms.is_speculative};
  const auto get_bits = [bits](Term term) { return bits[term.id]; };
  for (const auto& [address, condition] : terms.accesses) {
    execution.is_speculative |= !get_bits(condition).is_known();
    execution.accesses.push_back({get_bits(address), get_bits(condition).get_constant() == 0,
                                  base_pointers.find_base_parameter(address, get_bits)});
  }
  return execution;
}

class EmulationTrace::LaneEvaluator {
 public:
  LaneEvaluator(EmulationTrace& trace, const Thread& thread)
      : trace_(trace), bits_(trace.lane_bits_), thread_(thread) {}

  /// Evaluates the sliced definitions up to one count. Returns whether the observations up to the other are the
  /// trace's.
  bool advance_to(std::size_t varying_count, std::size_t observation_count) {
    const ConstraintSystem& system = trace_.system_;
    const std::span<KnownBits> bits = bits_;
    for (const auto& [id, definition] :
         std::span(trace_.sliced_definitions_).first(varying_count).subspan(varying_count_))
      bits[id] = evaluate_definition(definition, bits);
    varying_count_ = varying_count;
    for (; observation_count_ < observation_count; ++observation_count_) {
      const VariableId id = system.get_observed_ids()[observation_count_];
      if (bits[id] != system.get_bits()[id]) return false;
    }
    return true;
  }

  void assign_word(VariableId id, std::optional<std::uint32_t> value) {
    bits_[id] = value ? KnownBits::make_constant(*value) : KnownBits::make_unknown(word_bits);
  }

  /// Returns false if the access differs from the trace's in a way that the definitions depend on.
  bool repeat_access(const WordAccess& access) {
    const KnownBits address = bits_[access.word.address.id];
    if (!address.is_known() || !access.location) return !address.is_known() && !access.location;
    SpaceAddress location = resolve_address(thread_, access.word.space, address.ones);
    const bool has_other_offset = (location.address - access.location->address) % word_size != 0;
    if (location.space != access.location->space || (has_other_offset && !access.has_variable_offset)) return false;
    location.address -= location.address % word_size;
    const std::pair key(location.space, location.address);
    if (access.is_store) {
      if ((trace_.checked_load_spaces_ & make_space_bit(location.space)) != 0) stored_ids_[key] = access.value.id;
      return true;
    }
    if (const auto stored = stored_ids_.find(key); stored != stored_ids_.end())
      return access.is_forwarded && stored->second == access.value.id;
    if (access.is_forwarded) return false;
    if (trace_.system_.is_varying(access.value.id))
      assign_word(access.value.id, read_initial_word(thread_, location, access.word.bank));
    return true;
  }

 private:
  const EmulationTrace& trace_;
  std::span<KnownBits> bits_;
  const Thread& thread_;
  std::size_t varying_count_ = 0;
  std::size_t observation_count_ = 0;
  std::map<std::pair<AddressSpace, Address>, VariableId> stored_ids_;
};

void EmulationTrace::add_event(EventKind kind, std::size_t index) {
  events_.push_back({kind, static_cast<std::uint32_t>(index),
                     static_cast<std::uint32_t>(system_.get_varying_ids().size()),
                     static_cast<std::uint32_t>(system_.get_observed_ids().size())});
}

void EmulationTrace::add_special_register(SpecialRegister special, Term value) {
  add_event(EventKind::special_register, special_registers_.size());
  special_registers_.emplace_back(special, value.id);
}

void EmulationTrace::add_word_access(const WordAccess& access) {
  add_event(EventKind::word_access, word_accesses_.size());
  word_accesses_.push_back(access);
  if (!access.location) return;
  if (!access.is_store) {
    checked_load_spaces_ |= make_space_bit(access.location->space);
  } else if (system_.is_varying(access.word.address.id)) {
    varying_store_spaces_ |= make_space_bit(access.location->space);
  }
}

void EmulationTrace::add_execution(const ExecutionTerms& terms) {
  add_event(EventKind::execution, executions_.size());
  executions_.push_back(terms);
}

/// Keeps only the events and definitions that an execution or a decision depends on. Most stored values are neither.
void EmulationTrace::slice_trace() {
  lane_bits_.assign(system_.get_bits().begin(), system_.get_bits().end());
  std::erase_if(events_, [&](const Event& event) {
    if (event.kind != EventKind::word_access) return false;
    const WordAccess& access = word_accesses_[event.index];
    return access.is_store && access.location && access.word.space != AddressSpace::generic &&
           (checked_load_spaces_ & make_space_bit(access.word.space)) == 0;
  });

  std::vector<std::uint8_t> is_required(system_.size());
  for (const VariableId id : system_.get_observed_ids()) is_required[id] = 1;
  for (const Event& event : events_) {
    if (event.kind == EventKind::word_access) is_required[word_accesses_[event.index].word.address.id] = 1;
  }
  for (const ExecutionTerms& execution : executions_) {
    for (const auto& [address, condition] : execution.accesses) is_required[address.id] = is_required[condition.id] = 1;
  }
  const std::vector<VariableId>& ids = system_.get_varying_ids();
  for (std::size_t i = ids.size(); i-- > 0;) {
    const Definition& definition = system_.get_definition(ids[i]);
    if (is_required[ids[i]] != 0) is_required[definition.a] = is_required[definition.b] = is_required[definition.c] = 1;
  }

  std::size_t count = 0;
  const auto add_definitions = [&](std::size_t varying_count) {
    for (; count < varying_count; ++count) {
      const Definition& definition = system_.get_definition(ids[count]);
      if (is_required[ids[count]] != 0 && definition.relation != Relation::input)
        sliced_definitions_.emplace_back(ids[count], definition);
    }
    return static_cast<std::uint32_t>(sliced_definitions_.size());
  };
  for (Event& event : events_) event.varying_count = add_definitions(event.varying_count);
  add_definitions(ids.size());
}

std::span<const KnownBits> EmulationTrace::compute_all_lane_bits() {
  for (const VariableId id : system_.get_varying_ids()) {
    const Definition& definition = system_.get_definition(id);
    if (definition.relation != Relation::input) lane_bits_[id] = evaluate_definition(definition, lane_bits_);
  }
  return lane_bits_;
}

EmulationTrace::Outcome EmulationTrace::evaluate_lane(
    const Thread& thread, const std::function<bool(const ExecutionTerms&, std::size_t)>& visit) {
  if (lane_bits_.empty()) slice_trace();
  LaneEvaluator lane(*this, thread);
  for (const Event& event : events_) {
    if (!lane.advance_to(event.varying_count, event.observation_count)) return Outcome::diverged;
    switch (event.kind) {
      case EventKind::special_register: {
        const auto [special, id] = special_registers_[event.index];
        lane.assign_word(id, compute_special_register(thread, special));
        break;
      }
      case EventKind::word_access:
        if (!lane.repeat_access(word_accesses_[event.index])) return Outcome::diverged;
        break;
      case EventKind::execution:
        if (visit(executions_[event.index], event.index)) return Outcome::stopped;
    }
  }
  return lane.advance_to(sliced_definitions_.size(), system_.get_observed_ids().size()) ? Outcome::ended
                                                                                        : Outcome::diverged;
}

}  // namespace gpucore::sass
