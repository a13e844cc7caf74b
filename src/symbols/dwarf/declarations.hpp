// The variables that DWARF declares, and where it says they are.
#pragma once

#include <optional>

#include "symbols/dwarf/dwarf_types.hpp"

namespace gpucore {

/// Where an entry of a location list starts, and the register that it names, or 0.
struct Binding {
  Address start = 0;
  std::uint64_t register_number = 0;
};

/// A DWARF location expression for one PC. With no operations, the value was optimised out.
struct Location {
  std::vector<Dwarf_Op> operations;

  /// The bytes of each DW_OP_implicit_value, which has its index here as `number2`.
  std::vector<std::vector<std::uint8_t>> literals;

  AddressSpace space = AddressSpace::generic;
  bool from_list = false;  ///< The compiler chose it for this PC, and not for the whole scope.

  /// The whole list, if this entry of it is a DW_OP_regx.
  std::vector<Binding> bindings;
};

struct Declaration {
  std::string name;
  const Type* type = nullptr;
  Location location;
  std::uint32_t line = 0;
  bool is_parameter = false;
};

/// The parameters, and then the locals by line, of one source frame. `scopes` are its subprogram or inlined subroutine
/// and the blocks that hold `pc`, outermost first.
std::vector<Declaration> declarations_in(std::span<const Dwarf_Die> scopes, Address pc, DwarfTypes& types);

Declaration declaration_of(Dwarf_Die variable, Address pc, DwarfTypes& types);

/// What DW_OP_fbreg counts from, in a subprogram.
Location frame_base_of(Dwarf_Die function, Address pc);

/// "arg0" for the first.
std::string unnamed_parameter(std::size_t position);

}  // namespace gpucore
