// Completes a dump while its process waits: adds the recording and the memory that the diagnosis needs.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>

namespace gpucore::capture {

/// After a recording's path, names a symbolic link to its process's truncated dump.
inline constexpr const char* truncated_dump_link_suffix = ".dump";

struct CaptureOptions {
  std::string path;              ///< Of the dump or the crash file.
  std::uint32_t process_id = 0;  ///< Of the faulted process, or 0 if it has exited.
  std::string recording_path;    ///< By default, the one that the process has mapped.
  std::string recorder_library;  ///< Without it, device memory cannot be read.
  std::uint64_t memory_budget = 0;
  bool driver_dumps_are_disabled = false;
  std::chrono::milliseconds timeout = std::chrono::seconds(25);  ///< Of each attempt.
  std::function<void(const std::string&)> log_message;
};

/// For a dump that the driver has just written. The work runs in a child process; if that fails or times out, a second
/// one only appends the raw recording. The dump survives both. The recording is removed once it is stored.
void capture_dump(CaptureOptions options);

/// Writes a crash file for the CUDA error in the recording, and completes it likewise. Does nothing if the recording
/// is already in a dump.
void capture_error(const CaptureOptions& options);

/// False for a truncated dump, to which no section can be added.
bool has_section_table(const std::string& path);

/// Blocks while another process is capturing `path`.
void wait_for_capture(const std::string& path);

struct RecordedProcess {
  std::string host_name;
  std::uint32_t process_id = 0;
  bool has_error = false;  ///< It received a sticky CUDA error, or the driver printed a failed assert.
};

RecordedProcess read_recorded_process(const std::string& recording_path);

/// Whether `path` is a complete dump to which no recording has been added.
bool lacks_recording(const std::string& path);

}  // namespace gpucore::capture
