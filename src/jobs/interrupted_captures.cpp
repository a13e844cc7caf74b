#include "jobs/interrupted_captures.hpp"

#include <map>

#include "capture/capture.hpp"
#include "gpucore/error.hpp"
#include "io/format.hpp"
#include "jobs/job_files.hpp"
#include "jobs/name_pattern.hpp"
#include "jobs/run_files.hpp"

namespace gpucore::jobs {
namespace {

/// A host name and a process id. Processes in different containers can share one.
using ProcessKey = std::pair<std::string, std::uint32_t>;

struct LeftRecording {
  std::string path;
  bool has_error = false;
};

std::multimap<ProcessKey, std::string> list_dumps_by_process(const DumpOptions& run) {
  const DumpNames names;
  std::multimap<ProcessKey, std::string> dumps;
  for (const std::string& path : list_run_files(run)) {
    const Origin origin = names.origin_of(path);
    if (origin.process_id) dumps.emplace(ProcessKey(origin.host, *origin.process_id), path);
  }
  return dumps;
}

}  // namespace

void complete_interrupted_captures(const RunOptions& options) {
  const DumpOptions& run = options.dumps;
  const auto log_errors = [&](const std::string& recording_path, const auto& step) {
    try {
      step();
    } catch (const Error& error) {
      options.log_message(format_text("{}: {}", recording_path, error.what()));
    }
  };
  std::multimap<ProcessKey, LeftRecording> recordings;
  for (const std::string& path : list_finished_recordings(run.recording_directory)) {
    log_errors(path, [&] {
      const capture::RecordedProcess process = capture::read_recorded_process(path);
      recordings.emplace(ProcessKey(process.host_name, process.process_id), LeftRecording{path, process.has_error});
    });
  }
  if (recordings.empty()) return;

  const std::multimap<ProcessKey, std::string> dumps = list_dumps_by_process(run);
  for (const auto& entry : recordings) {
    const ProcessKey& process = entry.first;
    const LeftRecording& recording = entry.second;
    log_errors(recording.path, [&] {
      capture::CaptureOptions request{.recording_path = recording.path,
                                      .driver_dumps_are_disabled = run.level == DumpLevel::none,
                                      .log_message = options.log_message};
      if (recordings.count(process) == 1 && dumps.count(process) == 1 &&
          capture::lacks_recording(dumps.find(process)->second)) {
        request.path = dumps.find(process)->second;
        capture::capture_dump(request);
      } else if (recording.has_error) {
        request.path = make_run_file_path(run, process.first, process.second, dump_suffix);
        capture::capture_error(request);
      }
    });
  }
}

}  // namespace gpucore::jobs
