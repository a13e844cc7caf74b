#include "recorder/stacks/stack_capture.hpp"

namespace gpucore::recorder {

[[gnu::noinline]] void StackCapture::capture_both_stacks(format::EventHeader& event) {
  store_stack(python_stacks_.capture_stack(), event.python_stack, event);
  store_stack(native_stacks_.capture_stack(), event.native_stack, event);
}

[[gnu::noinline, gnu::cold]] void StackCapture::classify_thread(CapturedStack& native, format::EventHeader& event) {
  const bool has_python_frames = store_stack(python_stacks_.capture_stack(), event.python_stack, event);
  this_thread.is_native = native.lacks_python_frames = !has_python_frames;
  if (!has_python_frames) store_stack(native, event.native_stack, event);
}

}  // namespace gpucore::recorder
