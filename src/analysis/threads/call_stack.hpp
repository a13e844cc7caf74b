// A thread's call stack, at its stop and at its fault.
#pragma once

#include <span>
#include <vector>

#include "sass/grid_code.hpp"

namespace gpucore {

struct StackLevel {
  /// In the innermost level an instruction, and in the others a return address. Unset for any number of
  /// unknown callers.
  std::optional<Address> pc;
  FrameOrigin origin = FrameOrigin::program_counter;

  auto operator<=>(const StackLevel&) const = default;
};

/// Innermost first.
using CallStack = std::vector<StackLevel>;

/// The driver's return addresses, checked against the code: in optimised builds some are offsets, and some are invalid.
CallStack compute_stop_stack(const GridCode& code, Address pc, std::span<const Address> return_addresses);

/// Which execution of an instruction by a thread faulted.
enum class Execution { last, any };

/// The stack that a thread had at `error_pc`, given that it may have entered a callee or returned since.
CallStack rewind_stack_to_fault(const GridCode& code, const CallStack& stop, Address error_pc, Execution execution);

/// The common inner and outer levels of `stacks`, with an unknown level between them.
CallStack merge_stacks(const std::vector<CallStack>& stacks);

/// With the inlined calls, and without variables.
std::vector<Frame> symbolize_stack(const GridCode& code, const CallStack& stack);

/// The line-table entry of each frame of symbolize_stack(). Null for a frame that has none.
std::vector<const SourceFrame*> find_source_frames(const GridCode& code, const CallStack& stack);

}  // namespace gpucore
