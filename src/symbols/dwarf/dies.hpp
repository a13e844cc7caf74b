// Small questions to libdw about one DIE. Attributes are followed to an abstract origin or a specification.
#pragma once

#include <elfutils/libdw.h>

#include <optional>
#include <string_view>
#include <vector>

#include "gpucore/basics.hpp"

namespace gpucore {

/// Empty if it has none.
std::string_view die_name(Dwarf_Die die);

/// The mangled name, or failing that the plain one.
std::string_view die_linkage_name(Dwarf_Die die);

/// Empty if it has none.
std::string_view die_text(Dwarf_Die die, unsigned attribute);

std::optional<std::uint64_t> die_number(Dwarf_Die die, unsigned attribute);

std::optional<Dwarf_Die> die_reference(Dwarf_Die die, unsigned attribute);

std::vector<Dwarf_Die> die_children(Dwarf_Die die);

/// What DW_AT_address_class says: generic if it is absent, as it is on a CPU.
AddressSpace die_address_space(Dwarf_Die die);

}  // namespace gpucore
