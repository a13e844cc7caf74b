// The one interpreter: a lane's registers as terms, and the effect of each instruction on them.
#pragma once

#include <array>
#include <map>
#include <unordered_map>

#include "replay/constraint_system.hpp"
#include "sass/cfg/program.hpp"

namespace gpucore::sass {

/// An empty term is an unknown value that has not been read yet.
struct RegisterTerms {
  std::array<Term, zero_register> general;
  std::array<Term, zero_register> uniform;
  std::array<Term, true_predicate> predicates;
  std::array<Term, true_predicate> uniform_predicates;
};

/// At most one word of a load or a store.
struct MemoryWord {
  AddressSpace space = AddressSpace::generic;
  std::uint8_t bank = 0;
  unsigned size = 0;
  Term address;
  Term guard;
};

struct ConstantLocation {
  std::uint32_t bank = 0;
  std::uint64_t offset = 0;

  auto operator<=>(const ConstantLocation&) const = default;
};

/// A shuffle in which `result` is the `value` of `source_lane`.
struct Broadcast {
  Term value;
  Term source_lane;
  Term result;
};

/// Memory and special registers are unknown, unless a derived class models them.
class SymbolicExecutor {
 public:
  explicit SymbolicExecutor(const Program& program, std::size_t expected_variable_count = ConstraintSystem::usual_size)
      : program_(program), system_(expected_variable_count) {}
  virtual ~SymbolicExecutor() = default;
  SymbolicExecutor(const SymbolicExecutor&) = delete;
  SymbolicExecutor& operator=(const SymbolicExecutor&) = delete;

  /// Applies an instruction from Program::get_instruction() to registers and memory. The caller follows jumps.
  void execute_instruction(const Instruction& instruction);

  /// As execute_instruction(), which leaves the result unknown. Empty unless the shuffle indexes all 32 lanes.
  std::optional<Broadcast> execute_shuffle(const Instruction& instruction);

  /// Must be called where other lanes may have joined or left, except at a jump that is executed.
  void begin_basic_block();

  void assign_register(const Operand& operand, Term value);
  void clobber_registers(const RegisterSet& clobbered);

  /// In place of an instruction whose results nothing reads: makes them unknown, and stays in the basic block.
  void discard_registers(const RegisterSet& discarded);

  /// Memory may have changed in a way that is not modelled.
  virtual void clobber_memory() {}

  /// The guard, combined with the predicate of a jump.
  Term compute_condition(const Instruction& instruction);

  /// The guard, combined with the predicate of `access`.
  Term compute_condition(const Instruction& instruction, const MemoryAccess& access);

  /// Valid only where the instruction's guard holds.
  Term compute_address(const Instruction& instruction, const MemoryAccess& access);

  /// One word of an operand, or a predicate. `inverted` is applied, and `negated` is not.
  Term read_operand(const Operand& operand, unsigned word = 0);
  Term read_pair(const Operand& operand);

  /// Takes effect at the end of the current instruction, under its guard.
  void write_operand(const Operand& operand, Term value, unsigned word = 0);

  Term make_constant(std::uint64_t value) { return system_.make_constant(value); }
  Term make_unknown(unsigned width) { return system_.make_unknown(width); }
  Term add_input(KnownBits bits) { return system_.add_input(bits); }
  Term add_varying_input(KnownBits bits) { return system_.add_varying_input(bits); }

  /// Whether `predicate` holds in any active lane.
  Term make_any_lane(Term predicate);

  /// A sum of three operands carries out up to 2, in two predicates of which only the total is known.
  void write_carries(const Operand& first, const Operand& second, Term total);
  Term read_carries(const Operand& first, const Operand& second);

  /// The hardware's result can differ from compute_reciprocal() in the last bit. Compiled division corrects for that.
  virtual Term make_reciprocal(Term /*divisor*/) { return make_unknown(word_bits); }

  const Program& get_program() const { return program_; }
  const ConstraintSystem& get_system() const { return system_; }
  const RegisterTerms& get_registers() const { return registers_; }

  /// The words of constant memory that were read at known offsets.
  const std::map<ConstantLocation, Term>& get_constants() const { return constants_; }

  /// The offset in bank 0 that a variable was read from, or an empty term.
  Term find_bank_offset(VariableId id) const {
    const auto entry = bank_offsets_.find(id);
    return entry == bank_offsets_.end() ? Term{} : entry->second;
  }

 protected:
  virtual Term read_special_register(SpecialRegister special) {
    return special == SpecialRegister::zero ? make_constant(0) : make_unknown(word_bits);
  }
  virtual Term load_word(const MemoryWord& word) { return make_unknown(word.size * byte_bits); }
  virtual void store_word(const MemoryWord& /*word*/, Term /*value*/) {}

 private:
  struct Write {
    Term* destination = nullptr;
    Term value;
  };

  Term* find_register(const Operand& operand, unsigned word);
  Term read_constant(ConstantLocation location);
  Term read_other_operand(const Operand& operand, unsigned word);
  Term make_negation(Term predicate);
  bool has_uniform_sources(const Instruction& instruction) const;
  void execute_operation(const Instruction& instruction, const Effects& effects);
  Term find_written_value(const Term& destination) const;
  void commit_writes(const Effects& effects);
  void commit_guarded_writes(const Effects& effects, Term condition, bool keeps_old_value);
  void execute_load(const Instruction& instruction);
  void execute_store(const Instruction& instruction);
  MemoryWord make_memory_word(const Instruction& instruction, Term address, unsigned word);

  const Program& program_;
  ConstraintSystem system_;
  Term true_term_ = system_.make_constant(1);
  RegisterTerms registers_;
  std::map<ConstantLocation, Term> constants_;
  std::unordered_map<VariableId, Term> bank_offsets_;
  std::vector<VariableId> negations_;  ///< By variable, or 0. One for each !p, so that equal guards have equal ids.
  std::vector<std::pair<VariableId, Term>> carries_;  ///< The first of two consecutive predicates, and their total.

  // Of the current basic block.
  std::vector<std::pair<const Instruction*, VariableId>> block_;  ///< Each instruction, with its guard.
  std::map<VariableId, Term> any_lane_terms_;

  // Of the current instruction, which may read a register that it writes.
  std::vector<Write> writes_;
  Term guard_;
};

/// Of a float, rounded to nearest. Empty if `divisor` is unknown, or if it or the result is not a normal number.
std::optional<std::uint32_t> compute_reciprocal(KnownBits divisor);

/// Writes the results of an instruction that accesses no memory. Results that are not modelled are left unwritten.
void execute_arithmetic(const Instruction& instruction, SymbolicExecutor& executor);

}  // namespace gpucore::sass
