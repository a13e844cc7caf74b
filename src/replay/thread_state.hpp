// The values that replay reads from a dumped thread.
#pragma once

#include <optional>

#include "formats/sass_operation.hpp"
#include "gpucore/thread.hpp"

namespace gpucore::sass {

/// Empty for a register that no dump determines, such as the clock.
std::optional<std::uint32_t> compute_special_register(const Thread& thread, SpecialRegister special);

/// Reads `size` bytes, at most a word, of any space but generic. A constant's address is its offset in `bank`.
std::optional<std::uint32_t> read_memory_word(const Thread& thread, SpaceAddress location, std::uint8_t bank,
                                              unsigned size);

SpaceAddress resolve_address(const Thread& thread, AddressSpace space, Address address);

bool is_active_lane(const Thread& thread);

/// Whether both threads stopped at one PC with one call stack.
bool have_same_stop(const Thread& thread, const Thread& other);

/// What emulation reads from an aligned word that the thread has not stored: the dump's, except in local memory.
std::optional<std::uint32_t> read_initial_word(const Thread& thread, SpaceAddress location, std::uint8_t bank);

}  // namespace gpucore::sass
