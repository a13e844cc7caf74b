// Finds the Python interpreter of a process, and its version, from the core alone.
#pragma once

#include "formats/cpython_layouts.hpp"
#include "host/process_image.hpp"

namespace gpucore::host {

struct Interpreter {
  PythonInterpreter summary;
  const cpython::Layout* layout = nullptr;  ///< Null, with a problem in the summary, for an unknown version.
};

/// Nothing if the process does not run Python.
std::optional<Interpreter> find_interpreter(const ProcessImage& image);

}  // namespace gpucore::host
