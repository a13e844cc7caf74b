// Finds strings in a cubin's initial values after relocation has overwritten their offsets. docs/cubins.md describes
// the assembler's packing.
#pragma once

#include "symbols/cubin.hpp"

namespace gpucore {

/// The section's variables, given as they were declared, in the order in which they would lie if none were aligned.
std::vector<Symbol> in_packing_order(std::span<const Symbol> variables);

/// The distinct texts that `variables[requested]` has in all the packings that fit `values`. The variables are in
/// packing order.
std::vector<std::string> strings_by_packing(Bytes values, std::span<const Symbol> variables, std::size_t requested);

/// The distinct texts of `size` bytes with their NUL, wherever they lie. Empty unless each variable of that size is
/// accounted for by one, since the one that is missed could be the one requested.
std::vector<std::string> strings_by_size(Bytes values, std::span<const Symbol> variables, std::uint64_t size);

}  // namespace gpucore
