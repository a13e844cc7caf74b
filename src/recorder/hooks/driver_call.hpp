// What a hook is given of the driver call that it intercepts. A hook has the signature
// `Result hook(const DriverCall&, the driver function's parameters...)`, and calls `forward` exactly once.
#pragma once

#include "recorder/recorder.hpp"

namespace gpucore::recorder {

struct DriverCall {
  Recorder& recorder;
  Handle default_stream;  ///< What the null stream means in this variant of the function.
  Result (*invoke)(const void* closure);
  const void* closure;
  void* target;

  /// Calls the driver with the job's arguments.
  Result forward() const { return invoke(closure); }

  /// The same without the closure, for frequent calls. `arguments` are the hook's own, with their exact types.
  template <class... Arguments>
  Result forward_directly(Arguments... arguments) const {
    return reinterpret_cast<Result (*)(Arguments...)>(target)(arguments...);
  }

  /// Calls the driver, and marks the event at `position` if the call fails.
  Result forward_recorded(EventPosition position) const {
    const Result result = forward();
    if (result != cuda_abi::success) recorder.mark_failed(position);
    return result;
  }

  /// Calls the driver, and then `on_success()` if the call succeeded.
  template <class Function>
  Result forward_then(Function on_success) const {
    const Result result = forward();
    if (result == cuda_abi::success) on_success();
    return result;
  }

  Handle resolve_stream(Handle stream) const { return stream != 0 ? stream : default_stream; }
};

/// The hook of a function that is intercepted only because it can return a sticky error.
template <class... Arguments>
Result intercept_result(const DriverCall& call, Arguments... /*arguments*/) {
  return call.forward();
}

}  // namespace gpucore::recorder
