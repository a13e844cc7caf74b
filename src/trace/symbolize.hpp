// Reads what a recording refers to from the job's own files.
#pragma once

#include "trace/recording.hpp"

namespace gpucore::trace {

/// Symbolises every native stack, and reads the source line of every stack's user frame. It must run on the job's
/// machine. A module with another build id, and a source file that has changed since, contribute nothing.
Annotations collect_annotations(const Recording& recording);

}  // namespace gpucore::trace
