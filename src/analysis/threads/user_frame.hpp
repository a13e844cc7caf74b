// Selects the frame that a report names, and converts it to a message argument.
#pragma once

#include <vector>

#include "gpucore/report.hpp"

namespace gpucore {

/// The location of `frame`, with a function name that is short enough for a headline.
SourceLocation make_frame_location(const Frame& frame);

/// The location of user_frame(`frames`). Empty if `frames` is.
SourceLocation make_user_location(const std::vector<Frame>& frames);

/// The user_frame() of `group`; but for a waiting group, its first caller that is not a wrapper of a synchronisation
/// primitive. Null if `group` has no frames.
const Frame* find_wait_frame(const ThreadGroup& group);

SourceLocation make_wait_location(const ThreadGroup& group);

}  // namespace gpucore
