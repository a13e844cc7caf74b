// The text of a failed device assertion, which exists only in what the driver prints.
#pragma once

#include "recorder/recorder.hpp"

namespace gpucore::recorder {

/// From now on, copies the first assertion message that the driver prints to Header::assertion_message. Only the
/// driver's own calls of the C library are redirected, and their output is unchanged.
void capture_assertion_messages(const Driver& driver);

}  // namespace gpucore::recorder
