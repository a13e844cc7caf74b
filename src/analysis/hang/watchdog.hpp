// Recognises a trap that ends a wait loop, as the timeout of a watchdog does.
#pragma once

#include <optional>
#include <span>

#include "gpucore/diagnostic.hpp"
#include "gpucore/thread.hpp"
#include "sass/grid_code.hpp"

namespace gpucore {

/// What `threads[thread_index]` waited for, if only an exit of one wait loop leads to the trap at which it stopped.
std::optional<Diagnostic> explain_watchdog_trap(const GridCode& code, std::span<const Thread> threads,
                                                std::size_t thread_index);

}  // namespace gpucore
