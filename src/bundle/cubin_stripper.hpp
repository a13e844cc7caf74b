// Removes from a cubin the code, PTX and constants of the functions that a ticket does not need.
#pragma once

#include <set>
#include <vector>

#include "symbols/code_map.hpp"

namespace gpucore {

/// Returns the relocated cubin of `module`, or its original cubin if `is_original` is true, with only the code sections
/// whose indexes are in `code_sections`. Section indexes, symbols and debug information do not change.
/// Returns no bytes if the cubin is unreadable.
std::vector<std::uint8_t> strip_cubin(const CodeMap& code, const Module& module,
                                      const std::set<std::uint32_t>& code_sections, bool is_original);

/// Adds to `code_sections` those of the functions to which their relocations refer, transitively.
void add_callee_sections(const Cubin& cubin, std::set<std::uint32_t>& code_sections);

}  // namespace gpucore
