#include "replay/thread_emulator.hpp"

#include <algorithm>

#include "replay/thread_state.hpp"

namespace gpucore::sass {

void ThreadEmulator::start_trace(std::span<const Thread> warp) {
  warp_ = warp;
  trace_ = std::make_unique<EmulationTrace>(get_system());
}

Execution ThreadEmulator::compute_execution(const Instruction& instruction, bool follows_speculation) {
  ExecutionTerms terms{.is_speculative = follows_speculation};
  for (const MemoryAccess& access : instruction.accesses)
    terms.accesses.push_back({compute_address(instruction, access), compute_condition(instruction, access)});
  Execution execution = evaluate_execution(terms, get_system().get_bits(), base_pointers_);
  if (trace_) trace_->add_execution(terms);
  return execution;
}

EmulationTrace::Outcome ThreadEmulator::evaluate_lane(const Thread& thread, std::size_t first_index,
                                                      const std::function<bool(const Execution&)>& visit) {
  return trace_->evaluate_lane(thread, [&](const ExecutionTerms& terms, std::size_t index) {
    return index >= first_index && visit(evaluate_execution(terms, trace_->get_lane_bits(), base_pointers_));
  });
}

bool ThreadEmulator::is_lane(Term lane_id) {
  return apply_relation(Relation::equal, read_special_register(SpecialRegister::lane_id), lane_id).get_constant() == 1;
}

std::optional<Address> ThreadEmulator::compute_target(const Instruction& instruction) {
  const auto pair = std::ranges::find_if(instruction.sources, &Operand::is_register);
  if (pair == instruction.sources.end()) return std::nullopt;
  return (read_pair(*pair) + instruction.target.value_or(0)).get_constant();
}

std::vector<DataSource> ThreadEmulator::find_source_loads(std::span<const Term> terms) {
  const ConstraintSystem& system = get_system();
  std::vector<bool> is_used(system.size());
  for (const Term term : terms) is_used[term.id] = true;
  for (std::size_t id = system.size(); id-- > 0;) {
    const Definition& definition = system.get_definition(static_cast<VariableId>(id));
    if (is_used[id]) is_used[definition.a] = is_used[definition.b] = is_used[definition.c] = true;
  }
  std::vector<DataSource> sources;
  for (const auto& [id, word] : global_loads_) {
    if (!is_used[id]) continue;
    const Address address = word.address.get_bits().ones;
    if (!sources.empty() && sources.back().address + sources.back().size == address) {
      sources.back().size += word.size;
    } else {
      sources.push_back({address, base_pointers_.find_base_parameter(word.address, &Term::get_bits), word.size});
    }
  }
  std::ranges::reverse(sources);
  return sources;
}

Term ThreadEmulator::make_reciprocal(Term divisor) { return make_word(compute_reciprocal(divisor.get_bits())); }

Term ThreadEmulator::make_varying_word(std::optional<std::uint32_t> value) {
  return add_varying_input(value ? KnownBits::make_constant(*value) : KnownBits::make_unknown(word_bits));
}

Term ThreadEmulator::read_special_register(SpecialRegister special) {
  const std::optional<std::uint32_t> value = compute_special_register(thread_, special);
  if (std::ranges::all_of(warp_, [&](const Thread& lane) { return compute_special_register(lane, special) == value; }))
    return make_word(value);
  const Term term = make_varying_word(value);
  trace_->add_special_register(special, term);
  return term;
}

/// Empty if the address is unknown. The trace checks the accesses of other lanes, so this is not an observation.
std::optional<SpaceAddress> ThreadEmulator::find_location(const MemoryWord& word) {
  const KnownBits address = get_system().get_bits()[word.address.id];
  if (address.is_known()) return resolve_address(thread_, word.space, address.ones);
  if (get_system().is_varying(word.address.id)) trace_->add_word_access({word});
  return std::nullopt;
}

/// The word that contains `location`: as this thread last stored it, or else as the dump has it.
Term ThreadEmulator::read_aligned_word(const MemoryWord& word, SpaceAddress location, bool has_variable_offset) {
  const SpaceAddress aligned{location.space, location.address - location.address % word_size};
  const auto stored = stored_words_.find({aligned.space, aligned.address});
  const bool is_forwarded = stored != stored_words_.end();
  Term value;
  if (is_forwarded) {
    value = stored->second;
  } else {
    const std::optional<std::uint32_t> initial = read_initial_word(thread_, aligned, word.bank);
    value = get_system().is_varying(word.address.id) ? make_varying_word(initial) : make_word(initial);
  }
  if (trace_ && trace_->may_load_vary(word, location.space))
    trace_->add_word_access({word, location, false, value, is_forwarded, has_variable_offset});
  return value;
}

Term ThreadEmulator::load_word(const MemoryWord& word) {
  const std::optional<SpaceAddress> location = find_location(word);
  if (!location) return make_unknown(word.size * byte_bits);
  const bool has_variable_offset = word.size < word_size && get_system().is_varying(word.address.id);
  Term value = read_aligned_word(word, *location, has_variable_offset);
  value = has_variable_offset ? value >> (word.address & (word_size - 1)) * byte_bits
                              : value >> location->address % word_size * byte_bits;
  value = value & make_low_mask(word.size * byte_bits);
  if (location->space != AddressSpace::global) return value;
  // The base pointer of an address is not sought beyond a global load.
  const Term loaded =
      get_system().is_varying(value.id) ? value ^ add_input(KnownBits::make_constant(0)) : add_input(value.get_bits());
  global_loads_.emplace_back(loaded.id, word);
  return loaded;
}

void ThreadEmulator::store_word(const MemoryWord& word, Term value) {
  const std::optional<SpaceAddress> found = find_location(word);
  if (!found) return;
  const SpaceAddress location = *found;
  const std::uint64_t byte_offset = location.address % word_size;
  if (word.guard.get_constant() != 1) value = make_unknown(word.size * byte_bits);
  if (word.size < word_size) {
    const std::uint64_t replaced = make_low_mask(word.size * byte_bits) << (byte_offset * byte_bits);
    value =
        extract_low_word((read_aligned_word(word, location, false) & ~replaced) | value << (byte_offset * byte_bits));
  }
  stored_words_[{location.space, location.address - byte_offset}] = value;
  if (trace_) trace_->add_word_access({word, location, true, value});
}

}  // namespace gpucore::sass
