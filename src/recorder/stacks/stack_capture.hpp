// Chooses and captures the stacks of an event.
#pragma once

#include "recorder/stacks/native_stacks.hpp"
#include "recorder/stacks/python_stacks.hpp"
#include "recorder/thread_state.hpp"

namespace gpucore::recorder {

enum class StackSelection {
  none,
  python_or_native,  ///< For frequent events. Under a Python frame, the native frames are nearly always a framework's.
  python_and_native,
};

/// The caller serialises all calls.
class StackCapture {
 public:
  explicit StackCapture(DefinitionTable& definitions) : native_stacks_(definitions), python_stacks_(definitions) {}

  /// Sets the stacks of `event`, which are 0 before, and its flag `stack_truncated`.
  [[gnu::always_inline]] void capture_stacks(StackSelection selection, format::EventHeader& event) {
    if (selection == StackSelection::none) return;
    if (selection == StackSelection::python_and_native) return capture_both_stacks(event);
    if (!this_thread.is_native && store_stack(python_stacks_.capture_stack(), event.python_stack, event)) return;
    // Finding a thread's Python state takes calls into the interpreter. A native stack that had no Python frames when
    // it was first seen has none now, so a native thread looks at that first.
    CapturedStack& native = native_stacks_.capture_stack();
    if (!this_thread.is_native || !native.lacks_python_frames) [[unlikely]] {
      return classify_thread(native, event);
    }
    store_stack(native, event.native_stack, event);
  }

  void invalidate_unloaded_modules() { native_stacks_.invalidate_unloaded_modules(); }

 private:
  /// Sets `field` of `event`. Returns false if `stack` is empty.
  static bool store_stack(const CapturedStack& stack, DefinitionId& field, format::EventHeader& event) {
    field = stack.id;
    if (stack.is_truncated) [[unlikely]] {
      event.header.flags |= format::stack_truncated;
    }
    return stack.id != 0;
  }

  void capture_both_stacks(format::EventHeader& event);

  /// Gives `event` its Python stack, or else `native`, and notes which it was in the thread and in `native`.
  void classify_thread(CapturedStack& native, format::EventHeader& event);

  NativeStacks native_stacks_;
  PythonStacks python_stacks_;
};

}  // namespace gpucore::recorder
