// The start of the recording, and its end at fork and exit.
#pragma once

namespace gpucore::recorder {

/// Called after each successful cuInit. Does nothing if the process is being recorded, or no directory is configured.
void start_recording();

}  // namespace gpucore::recorder
