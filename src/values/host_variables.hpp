// The variables of a CPU frame.
#pragma once

#include "gpucore/frame.hpp"
#include "symbols/dwarf/dwarf_types.hpp"
#include "values/target.hpp"

namespace gpucore {

struct HostScope {
  Dwarf_Die function{};           ///< The subprogram of the real frame.
  std::vector<Dwarf_Die> scopes;  ///< That, or an inlined subroutine in it; then the blocks with `pc`, outermost first.
  Address pc = 0;                 ///< Without the load bias, and inside the call for an outer frame.
  std::uint32_t line = 0;         ///< That this source frame is at, or 0. It tells what is not yet assigned.
};

/// One `types` serves all the modules of a process.
std::vector<Variable> host_variables(const HostScope& scope, const Target& target, DwarfTypes& types);

}  // namespace gpucore
