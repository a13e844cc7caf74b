// A sass::Program that is built by hand, so that the graph and the replay can be tested without a GPU capture.
#pragma once

#include <string_view>

#include "sass/cfg/program.hpp"

namespace gpucore::test {

class ListedProgram : public sass::Program {
 public:
  static constexpr Address entry = 0x10000;
  static constexpr std::uint64_t parameter_offset = 0x210;

  /// The PC of the instruction with that index.
  static constexpr Address get_pc(std::size_t index) { return entry + index * sass::instruction_size; }

  /// `listing` has instructions that end in a semicolon: "@!P0 add3.X R4 P1 PT = R2 -UR4 RZ P0 !PT;".
  /// The name is that of a sass::Operation, whose comment gives the order of the operands. "R2:2" is a pair, "c210" a
  /// constant of bank 0, "SR33" a special register, "->7" a target by index, and "global[R2:2+8]" a 4-byte access.
  /// The word "function" starts a separately compiled function. "wait" marks the first use of every load's result.
  explicit ListedProgram(std::string_view listing);
  explicit ListedProgram(std::vector<sass::Instruction> instructions);

  const Grid& get_grid() const override { return grid; }
  sass::Instruction decode_instruction(Address pc) const override;
  std::optional<sass::InstructionHeader> decode_header(Address pc) const override;
  const Function* find_function(Address pc) const override;
  std::vector<sass::Instruction> find_calls(Address pc) const override;
  std::vector<Address> find_branch_targets(Address /*pc*/) const override { return branch_targets; }
  bool are_compiled_together(Address pc, Address other_pc) const override {
    return find_function(pc) == find_function(other_pc);
  }
  bool has_variables() const override { return false; }
  std::optional<std::uint32_t> read_constant_word(std::uint32_t bank, std::uint64_t offset) const override;

  Grid grid{.entry = entry, .parameter_offset = parameter_offset};
  std::vector<std::uint32_t> parameter_words;
  std::vector<Address> branch_targets;  ///< Of every indirect branch.

 private:
  std::vector<sass::Instruction> listed_instructions_;
  std::vector<Function> functions_{{.address = entry, .is_function = true, .is_kernel = true}};
};

}  // namespace gpucore::test
