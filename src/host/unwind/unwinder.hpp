#pragma once

#include "gpucore/diagnostic.hpp"
#include "host/unwind/native_frame.hpp"

namespace gpucore::host {

struct NativeStack {
  std::vector<NativeFrame> frames;       ///< Innermost first. Never empty.
  std::optional<Diagnostic> truncation;  ///< Why it ends before the start of the thread.
};

/// Takes each step by call frame information, else by the frame pointer, else by a scan of the stack.
NativeStack unwind(const ProcessImage& image, const CoreThread& thread);

}  // namespace gpucore::host
