// Resolves the stacks of recorded events, and chooses the user's frame.
#pragma once

#include <string>

#include "gpucore/recording.hpp"
#include "trace/recording.hpp"

namespace gpucore::trace {

/// The two stacks of an event, without `source_text`.
RecordedStack read_stack(const Definitions& definitions, const Annotations& annotations, DefinitionId python_stack,
                         DefinitionId native_stack);

/// The stack of `event`. An event of PyTorch's autograd thread gets the Python frames of the backward() call that was
/// in progress, if the recording proves which it was.
RecordedStack resolve_stack(const Recording& recording, const EventHeader& event);

/// The allocation that shows which backward() call was in progress at `event`, or null.
const Lifetime* find_backward_call(const Recording& recording, const EventHeader& event);

/// "GeluBackward0", or an empty string if `stack` is not inside a built-in autograd node.
std::string find_autograd_node(const RecordedStack& stack);

/// Whether the user frames are the same line. Without one, the whole stacks are compared.
bool is_same_call_site(const RecordedStack& first, const RecordedStack& second);

/// Removes from `stack` the outer frames in which `other` differs.
void keep_common_frames(RecordedStack& stack, const RecordedStack& other);

}  // namespace gpucore::trace
