// Definitions and uses of a register between two control-flow instructions.
#pragma once

#include <optional>

#include "sass/grid_code.hpp"

namespace gpucore {

/// The instruction that writes the low word of the base register of `access`, if no control-flow instruction lies
/// between it and `pc`.
std::optional<sass::Instruction> find_address_definition(const GridCode& code, Address pc,
                                                         const sass::MemoryAccess& access);

/// Whether `load` reads a function pointer from a table whose own address was just loaded, as a virtual call does.
bool is_vtable_load(const GridCode& code, const sass::Instruction& load);

}  // namespace gpucore
