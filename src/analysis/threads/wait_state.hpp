// Determines what a stopped thread was doing, from the code around its PC.
#pragma once

#include "analysis/threads/call_stack.hpp"
#include "analysis/threads/thread_index.hpp"
#include "gpucore/report.hpp"
#include "sass/cfg/function_flow.hpp"

namespace gpucore {

struct WaitState {
  Activity activity = Activity::running;

  /// For a waiting thread, the innermost PC is that of the barrier or of the loop's polling instruction.
  CallStack stack;
  std::optional<sass::LoopRange> loop;  ///< The wait loop, if there is one.
};

/// The stack at the stop, with the innermost PC moved back to the barrier or the driver call that blocks the thread.
CallStack compute_wait_stack(const CodeMap& code_map, const StopState& stop);

WaitState compute_wait_state(const CodeMap& code_map, const StopState& stop);

/// The state of a thread with `stack`, if the innermost short loop around any of its levels is a wait loop.
std::optional<WaitState> find_wait_loop(const GridCode& code, const CallStack& stack);

/// Whether `instruction` is the try-allocate form of setmaxnreg, or else its deallocating form.
bool is_register_request(const sass::Instruction& instruction);
bool is_register_release(const sass::Instruction& instruction);

/// The member mask of a WARPSYNC. Null if it has none, and so waits for every lane.
const sass::Operand* find_member_mask(const sass::Instruction& warp_sync);

}  // namespace gpucore
