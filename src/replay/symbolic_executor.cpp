#include "replay/symbolic_executor.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "gpucore/gpu_state.hpp"

namespace gpucore::sass {
namespace {

unsigned get_width(const Operand& operand) { return operand.is_predicate() ? 1 : word_bits; }

bool is_uniform_operand(const Operand& operand) {
  return operand.kind == OperandKind::uniform_register || operand.kind == OperandKind::uniform_predicate;
}

bool has_wide_addresses(AddressSpace space) { return space == AddressSpace::generic || space == AddressSpace::global; }

/// An unconditional copy of one word, as most instructions are under -G.
bool is_plain_move(const Instruction& instruction) {
  return instruction.operation == Operation::move && instruction.guard.is_true() && instruction.results.size() == 1 &&
         instruction.results[0].words == 1 && instruction.sources.size() == 1 && !instruction.sources[0].negated &&
         !instruction.sources[0].absolute;
}

template <class Terms>
Term* find_element(Terms& terms, unsigned index) {
  return index < terms.size() ? &terms[index] : nullptr;
}

/// Calls `visit` with each of the set's terms and its width.
void for_each_term(RegisterTerms& terms, const RegisterSet& set, auto visit) {
  const auto visit_register = [&](auto& file, unsigned number, unsigned width) {
    if (number < file.size()) visit(file[number], width);
  };
  const auto visit_predicates = [&](auto& file, unsigned bits) {
    for (; bits != 0; bits &= bits - 1) visit_register(file, std::countr_zero(bits), 1);
  };
  for_each_register_number(set.general, [&](unsigned number) { visit_register(terms.general, number, word_bits); });
  for_each_register_number(set.uniform, [&](unsigned number) { visit_register(terms.uniform, number, word_bits); });
  visit_predicates(terms.predicates, set.predicates);
  visit_predicates(terms.uniform_predicates, set.uniform_predicates);
}

}  // namespace

inline Term* SymbolicExecutor::find_register(const Operand& operand, unsigned word) {
  const unsigned index = operand.number + word;
  switch (operand.kind) {
    case OperandKind::general_register: return find_element(registers_.general, index);
    case OperandKind::uniform_register: return find_element(registers_.uniform, index);
    case OperandKind::predicate: return find_element(registers_.predicates, index);
    case OperandKind::uniform_predicate: return find_element(registers_.uniform_predicates, index);
    default: return nullptr;
  }
}

Term SymbolicExecutor::read_constant(ConstantLocation location) {
  Term& term = constants_[location];
  if (!term) {
    const auto value = program_.read_constant_word(location.bank, location.offset);
    term = system_.add_input(value ? KnownBits::make_constant(*value) : KnownBits::make_unknown(word_bits));
    if (location.bank == 0) bank_offsets_[term.id] = make_constant(location.offset);
  }
  return term;
}

Term SymbolicExecutor::make_negation(Term predicate) {
  if (predicate.id >= negations_.size()) negations_.resize(2 * system_.size());
  VariableId& negation = negations_[predicate.id];
  if (negation == 0) negation = (predicate ^ 1U).id;
  return {&system_, negation};
}

// The commonest cases of read_other_operand(), which need no stack frame.
[[gnu::noinline]] Term SymbolicExecutor::read_operand(const Operand& operand, unsigned word) {
  if (operand.is_predicate() && operand.number == true_predicate)
    return operand.inverted ? Term{&system_, 0} : true_term_;
  if (operand.kind != OperandKind::general_register || operand.inverted) return read_other_operand(operand, word);
  const unsigned index = operand.number + word;
  if (index >= zero_register) return {&system_, 0};
  const Term term = registers_.general[index];
  return term && guard_.id <= true_term_.id ? term : read_other_operand(operand, word);
}

[[gnu::noinline]] Term SymbolicExecutor::read_other_operand(const Operand& operand, unsigned word) {
  const auto bits = static_cast<std::uint64_t>(operand.value);
  Term value;
  if (Term* term_pointer = find_register(operand, word)) {
    if (!*term_pointer) *term_pointer = make_unknown(get_width(operand));
    // A value that was written under the same guard is present whenever this instruction executes.
    const Definition& definition = system_.get_definition(term_pointer->id);
    const bool shares_guard = guard_ && definition.relation == Relation::select && definition.a == guard_.id;
    value = shares_guard ? Term{&system_, definition.b} : *term_pointer;
  } else if (operand.is_register() || !operand) {
    value = make_constant(0);
  } else if (operand.is_predicate()) {
    value = make_constant(1);
  } else if (operand.kind == OperandKind::immediate) {
    value = system_.make_literal((word == 0 ? bits : bits >> word_bits) & make_low_mask(word_bits));
  } else if (operand.kind == OperandKind::constant) {
    value = read_constant({operand.number, bits + std::uint64_t{word} * word_size});
  } else if (operand.kind == OperandKind::special_register) {
    const auto special = SpecialRegister{operand.number};
    value = word == 0 || special == SpecialRegister::zero ? read_special_register(special) : make_unknown(word_bits);
  } else {
    value = make_unknown(word_bits);
  }
  if (!operand.inverted) return value;
  return operand.is_predicate() ? make_negation(value) : value ^ make_low_mask(word_bits);
}

Term SymbolicExecutor::read_pair(const Operand& operand) {
  return join_words(read_operand(operand), read_operand(operand, 1));
}

void SymbolicExecutor::write_operand(const Operand& operand, Term value, unsigned word) {
  if (Term* term_pointer = find_register(operand, word)) writes_.push_back({term_pointer, value});
}

void SymbolicExecutor::write_carries(const Operand& first, const Operand& second, Term total) {
  const Term first_carry = make_unknown(1);
  const Term second_carry = make_unknown(1);
  carries_.emplace_back(first_carry.id, total);
  write_operand(first, first_carry);
  write_operand(second, second_carry);
}

Term SymbolicExecutor::read_carries(const Operand& first, const Operand& second) {
  const Term first_carry = read_operand(first);
  const Term second_carry = read_operand(second);
  const VariableId id = std::min(first_carry.id, second_carry.id);
  if (std::max(first_carry.id, second_carry.id) != id + 1) return first_carry + second_carry;
  const auto pair = std::ranges::lower_bound(carries_, id, {}, &std::pair<VariableId, Term>::first);
  return pair != carries_.end() && pair->first == id ? pair->second : first_carry + second_carry;
}

std::optional<Broadcast> SymbolicExecutor::execute_shuffle(const Instruction& instruction) {
  const bool selects_lane = instruction.modifiers.warp_mode == WarpMode::index && instruction.guard.is_true() &&
                            read_operand(instruction.sources[2]).get_constant() == lanes_per_warp - 1;
  const Term value = read_operand(instruction.sources[0]);
  const Term source_lane = read_operand(instruction.sources[1]) & (lanes_per_warp - 1);
  execute_instruction(instruction);
  return selects_lane ? std::optional(Broadcast{value, source_lane, read_operand(instruction.results[1])})
                      : std::nullopt;
}

void SymbolicExecutor::assign_register(const Operand& operand, Term value) {
  if (Term* term_pointer = find_register(operand, 0)) *term_pointer = value;
}

void SymbolicExecutor::clobber_registers(const RegisterSet& clobbered) {
  begin_basic_block();
  discard_registers(clobbered);
}

void SymbolicExecutor::discard_registers(const RegisterSet& discarded) {
  for_each_term(registers_, discarded, [](Term& term, unsigned) { term = {}; });
}

Term SymbolicExecutor::compute_condition(const Instruction& instruction) {
  Term condition = read_operand(instruction.guard);
  if (!is_jump(instruction.operation)) return condition;
  for (const Operand& source : instruction.sources) {
    if (source.is_predicate()) condition = read_operand(source) & condition;
  }
  return condition;
}

Term SymbolicExecutor::compute_condition(const Instruction& instruction, const MemoryAccess& access) {
  const Term guard = read_operand(instruction.guard);
  return access.condition ? guard & read_operand(access.condition) : guard;
}

Term SymbolicExecutor::compute_address(const Instruction& instruction, const MemoryAccess& access) {
  const Term outer_guard = std::exchange(guard_, guard_ ? guard_ : read_operand(instruction.guard));
  const auto part = [&](const Operand& operand) {
    return operand.words > 1 ? read_pair(operand) : read_operand(operand);
  };
  const Term address =
      part(access.base) * access.scale + part(access.uniform) + static_cast<std::uint64_t>(std::int64_t{access.offset});
  guard_ = outer_guard;
  return has_wide_addresses(access.space) ? address : extract_low_word(address);
}

MemoryWord SymbolicExecutor::make_memory_word(const Instruction& instruction, Term address, unsigned word) {
  const MemoryAccess& access = instruction.accesses[0];
  return {access.space, access.bank, std::min<unsigned>(access.size, word_size), address + word * word_size,
          access.condition ? guard_ & read_operand(access.condition) : guard_};
}

void SymbolicExecutor::execute_load(const Instruction& instruction) {
  const MemoryAccess& access = instruction.accesses[0];
  const Operand& result = instruction.results[instruction.results.size() - 1];
  const Term address = compute_address(instruction, access);
  const auto location = access.space == AddressSpace::constant ? address.get_constant() : std::nullopt;
  for (unsigned word = 0; word < result.words; ++word) {
    const MemoryWord part = make_memory_word(instruction, address, word);
    Term value;
    if (location) {
      const std::uint64_t byte_offset = *location % word_size;
      value = read_constant({access.bank, *location - byte_offset + std::uint64_t{word} * word_size}) >>
              byte_offset * byte_bits;
      value = value & make_low_mask(part.size * byte_bits);
    } else {
      value = instruction.modifiers.strong ? make_unknown(part.size * byte_bits) : load_word(part);
      if (access.space == AddressSpace::constant && access.bank == 0) bank_offsets_[value.id] = part.address;
    }
    if (part.size < word_size && instruction.modifiers.is_signed) {
      value = extract_low_word(sign_extend(value, part.size * byte_bits));
    }
    write_operand(
        result, access.condition ? make_select(read_operand(access.condition), value, make_unknown(word_bits)) : value,
        word);
  }
}

void SymbolicExecutor::execute_store(const Instruction& instruction) {
  const unsigned operand_words = instruction.sources[0].words;
  const Term address = compute_address(instruction, instruction.accesses[0]);
  for (unsigned word = 0; word * word_size < instruction.accesses[0].size; ++word) {
    const MemoryWord part = make_memory_word(instruction, address, word);
    const Operand& data = instruction.sources[word / operand_words];  // 32 bytes take two
    store_word(part, read_operand(data, word % operand_words) & make_low_mask(part.size * byte_bits));
  }
}

void SymbolicExecutor::begin_basic_block() {
  block_.clear();
  if (!any_lane_terms_.empty()) any_lane_terms_.clear();
}

Term SymbolicExecutor::make_any_lane(Term predicate) {
  Term& any_lane = any_lane_terms_[predicate.id];
  if (!any_lane) any_lane = predicate | make_unknown(1);
  return any_lane;
}

/// Whether every lane in which `guard_` holds computes the same sources for the current instruction: within the
/// basic block, they derive only from constants and uniform registers.
bool SymbolicExecutor::has_uniform_sources(const Instruction& instruction) const {
  RegisterSet pending;
  for (const Operand& source : instruction.sources) pending.add(source);
  for (std::size_t i = block_.size(); i-- > 0 && (pending.general.any() || pending.predicates != 0);) {
    pending.uniform.reset();
    pending.uniform_predicates = 0;
    const auto& [writer, guard] = block_[i];
    const RegisterSet& written = program_.get_effects(writer->pc).written;
    if (!written.intersects(pending)) continue;
    const bool is_constant_load =
        writer->operation == Operation::load && writer->accesses[0].space == AddressSpace::constant;
    const bool is_pure = writer->operation == Operation::move || writer->operation == Operation::add3 ||
                         writer->operation == Operation::add || writer->operation == Operation::multiply_add ||
                         writer->operation == Operation::shift_add;
    if ((!is_pure && !is_constant_load) || (!writer->guard.is_true() && guard != guard_.id)) return false;
    pending -= written;
    for (const Operand& source : writer->sources) pending.add(source);
    for (const MemoryAccess& access : writer->accesses) pending.add(access.base);
  }
  return pending.general.none() && pending.predicates == 0;
}

void SymbolicExecutor::execute_operation(const Instruction& instruction, const Effects& effects) {
  const bool is_plain_access = instruction.accesses.size() == 1 && instruction.accesses[0].size != 0;
  if (instruction.operation == Operation::load && is_plain_access && !instruction.results.empty()) {
    execute_load(instruction);
  } else if (instruction.operation == Operation::store && is_plain_access && !instruction.sources.empty()) {
    execute_store(instruction);
  } else if (effects.clobbers_memory) {
    clobber_memory();
  } else if (instruction.operation != Operation::other) {
    execute_arithmetic(instruction, *this);
  }
}

inline Term SymbolicExecutor::find_written_value(const Term& destination) const {
  for (const Write& write : writes_) {
    if (write.destination == &destination) return write.value;
  }
  return {};
}

inline void SymbolicExecutor::commit_writes(const Effects& effects) {
  if (effects.sole_result != zero_register) {
    Term& term = registers_.general[effects.sole_result];
    term = find_written_value(term);
    return;
  }
  for_each_term(registers_, effects.written, [&](Term& term, unsigned) { term = find_written_value(term); });
}

[[gnu::noinline]] void SymbolicExecutor::commit_guarded_writes(const Effects& effects, Term condition,
                                                               bool keeps_old_value) {
  for_each_term(registers_, effects.written, [&](Term& term, unsigned width) {
    const Term value = find_written_value(term);
    term = make_select(condition, value ? value : make_unknown(width),
                       term && keeps_old_value ? term : make_unknown(width));
  });
}

void SymbolicExecutor::execute_instruction(const Instruction& instruction) {
  if (is_plain_move(instruction)) {
    assign_register(instruction.results[0], read_operand(instruction.sources[0]));
    block_.emplace_back(&instruction, true_term_.id);
    return;
  }
  const Effects& effects = program_.get_effects(instruction.pc);
  const bool is_guarded = instruction.known() && !instruction.guard.is_true();
  const Term guard = is_guarded ? read_operand(instruction.guard) : true_term_;
  // A uniform register is written if the guard holds in any lane, not only in this one.
  const bool is_written_by_warp = is_guarded && !is_uniform_operand(instruction.guard) && effects.written.uniform.any();
  writes_.clear();
  guard_ = guard;
  const bool is_uniform_copy =
      is_written_by_warp && instruction.operation == Operation::move && has_uniform_sources(instruction);
  if (!is_guarded || guard.get_constant() != 0 || is_uniform_copy) execute_operation(instruction, effects);
  guard_ = {};

  const Term condition = is_uniform_copy ? make_any_lane(guard) : guard;
  if (!is_guarded || condition.get_constant() == 1) {
    commit_writes(effects);
  } else {
    commit_guarded_writes(effects, condition, !is_written_by_warp || is_uniform_copy);
  }
  if (is_jump(instruction.operation) || effects.reconverges) {
    begin_basic_block();
  } else {
    block_.emplace_back(&instruction, guard.id);
  }
}

}  // namespace gpucore::sass
