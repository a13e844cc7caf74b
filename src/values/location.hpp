// Evaluates DWARF location expressions.
#pragma once

#include "symbols/dwarf/declarations.hpp"
#include "values/value.hpp"

namespace gpucore {

/// The value at a location. It is missing, with the reason, if the expression cannot be followed.
Value locate(const Location& location, const Type& type, const Location& frame_base, const Target& target);

/// The number that an expression leaves on its stack, such as a canonical frame address.
std::optional<std::uint64_t> compute_number(std::span<const Dwarf_Op> operations, const Target& target);

/// The eight bytes at the location that an expression describes, such as a saved register.
std::optional<std::uint64_t> read_word_at(std::span<const Dwarf_Op> operations, const Target& target);

}  // namespace gpucore
