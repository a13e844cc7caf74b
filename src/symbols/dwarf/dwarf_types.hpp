// Types from DWARF, as nvcc, clang, gcc and Numba write it.
#pragma once

#include <elfutils/libdw.h>

#include <map>

#include "symbols/types.hpp"

namespace gpucore {

/// Reads each type once. A type that is damaged, or nested too deeply, is opaque. It must not outlive the DWARF.
class DwarfTypes {
 public:
  DwarfTypes() = default;
  DwarfTypes(const DwarfTypes&) = delete;
  DwarfTypes& operator=(const DwarfTypes&) = delete;

  /// The type that a variable, member or other type refers to.
  const Type& type_of(Dwarf_Die owner) { return referred(owner, 0); }

  /// The type that a DIE defines.
  const Type& defined_by(Dwarf_Die die) { return cached(die, 0); }

 private:
  const Type& referred(Dwarf_Die owner, unsigned depth);
  const Type& cached(Dwarf_Die die, unsigned depth);
  const Type& read(Dwarf_Die die, unsigned depth);
  const Type& read_pointer(Dwarf_Die die, unsigned depth);
  const Type& read_array(Dwarf_Die die, unsigned depth);
  const Type& read_composite(Dwarf_Die die, unsigned depth);
  const TypeParts& parts_of(Dwarf_Die die);

  TypeStore store_;
  std::map<const void*, const Type*> types_;
  std::map<const void*, TypeParts> parts_;
};

}  // namespace gpucore
