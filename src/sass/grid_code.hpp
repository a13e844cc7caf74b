#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sass/instruction.hpp"
#include "symbols/code_map.hpp"

namespace gpucore {

/// The instructions that one grid can execute, by address.
class GridCode {
 public:
  GridCode(const CodeMap& map, const Grid& grid) : map_(map), grid_(grid) {}

  const CodeMap& get_code_map() const { return map_; }
  const Grid& get_grid() const { return grid_; }

  /// Null if no loaded function holds `pc`.
  const Function* find_function(Address pc) const { return map_.locate(grid_, pc).function; }

  bool has_code_at(Address pc) const { return find_unit(pc) != nullptr; }

  /// The bytes of the instruction at `pc`, without relocations. Empty if the dump lacks them.
  Bytes find_encoding(Address pc) const {
    const Unit* unit = find_unit(pc);
    const Bytes rest = unit == nullptr ? Bytes{} : unit->bytes.subspan(pc - unit->start);
    return rest.first(rest.size() < sass::instruction_size ? 0 : sass::instruction_size);
  }

  /// With the loader's relocations applied. Unknown if the dump lacks the code.
  sass::Instruction decode_instruction(Address pc) const;
  sass::Instruction decode_previous_instruction(Address pc) const {
    return decode_instruction(pc - sass::instruction_size);
  }
  std::string format_instruction(Address pc) const;

  /// Empty if the dump lacks the code.
  std::optional<sass::InstructionHeader> decode_header(Address pc) const;

  /// The instructions with that operation in the function that contains `pc`, excluding callees inside its range.
  std::vector<sass::Instruction> find_instructions(Address pc, sass::Operation operation) const;
  std::vector<sass::Instruction> find_calls(Address pc) const { return find_instructions(pc, sass::Operation::call); }

 private:
  /// A kernel or a separately compiled function, with the callees that lie inside it.
  struct Unit {
    const Cubin* cubin = nullptr;
    unsigned architecture = 0;
    Address start = 0;
    Bytes bytes;
    Address section_start = 0;
    std::span<const Relocation> relocations;
  };

  /// Null if there is no instruction at `pc`.
  const Unit* find_unit(Address pc) const {
    if (pc % sass::instruction_size != 0) return nullptr;
    return pc - last_unit_.start < last_unit_.bytes.size() ? &last_unit_ : load_unit(pc);
  }
  const Unit* load_unit(Address pc) const;
  static void apply_relocation(const Unit& unit, sass::Instruction& instruction);

  const CodeMap& map_;
  const Grid& grid_;
  mutable Unit last_unit_;
  mutable Unit previous_unit_;  ///< Graph construction alternates between a caller and its callees.
};

/// Whether a call takes its target from registers.
bool is_indirect_call(const sass::Instruction& instruction);

/// Whether a jump, call, return or exit is taken whatever the predicates are.
bool is_unconditional(const sass::Instruction& instruction);

}  // namespace gpucore
