// A kernel's arguments as it was launched, in every build: typed from DWARF, else from the mangled name, else words.
#pragma once

#include "values/debug_index.hpp"

namespace gpucore {

enum class PaddingPolicy : std::uint8_t;

/// In order. Without DWARF they are named arg0, arg1 and so on. Empty if the cubin or its records are missing.
/// `recorded` replaces the parameter bytes of `grid`.
std::vector<Variable> kernel_arguments(const DebugIndex& index, const Grid& grid, std::optional<Bytes> recorded = {});

/// The same as values. kernel_arguments() uses PaddingPolicy::omit.
std::vector<NamedValue> read_arguments(const DebugIndex& index, const Grid& grid, std::optional<Bytes> recorded,
                                       PaddingPolicy padding);

struct PointerArgument {
  std::string name;  ///< "out", "config.data", "arg2", or "arg1+8" for a word of a struct with no DWARF.
  Address address = 0;
  std::string element_type;                  ///< "float". Empty if unknown.
  std::uint64_t element_size = 0;            ///< 0 if unknown.
  bool is_declared = false;                  ///< False for an untyped word that only looks like a pointer.
  std::optional<std::uint64_t> bank_offset;  ///< In constant bank 0.
};

/// Every pointer among the arguments and inside them, null ones included if they are declared.
std::vector<PointerArgument> pointer_arguments(const DebugIndex& index, const Grid& grid,
                                               std::optional<Bytes> recorded = {});

}  // namespace gpucore
