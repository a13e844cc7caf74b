// The stack pointer with which a kernel starts. It is in constant bank 0, which most dumps lack.
#pragma once

#include <optional>
#include <span>

#include "gpucore/thread.hpp"
#include "sass/cfg/control_flow_graph.hpp"

namespace gpucore::sass {

/// The first instruction of the kernel that writes the stack pointer, if no branch precedes it.
std::optional<NodeId> find_stack_initializer(const ControlFlowGraph& graph);

/// What `initializer` wrote: the stack pointer of any of `threads` at its stop, plus the frames that it has allocated.
/// Empty if no thread has stopped at a known depth.
std::optional<std::uint32_t> compute_initial_stack_pointer(const ControlFlowGraph& graph, NodeId initializer,
                                                           std::span<const Thread> threads);

}  // namespace gpucore::sass
