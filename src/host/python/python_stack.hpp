// Reads a thread's Python frames from the core alone.
#pragma once

#include "formats/cpython_layouts.hpp"
#include "gpucore/frame.hpp"
#include "host/core.hpp"

namespace gpucore::host {

struct PythonFrame {
  Frame frame;

  /// A place on the thread's C stack, in the frame of the evaluation loop that runs this one.
  std::optional<Address> stack_address;
};

struct PythonStack {
  std::vector<PythonFrame> frames;       ///< Innermost first.
  std::optional<Diagnostic> truncation;  ///< Why it ends early.
};

Frame make_python_frame(const std::string& function, const std::string& file, std::optional<std::uint32_t> line);

/// Nothing if the thread has no Python thread state.
std::optional<PythonStack> python_stack(const Core& core, const cpython::Layout& layout, const CoreThread& thread);

}  // namespace gpucore::host
