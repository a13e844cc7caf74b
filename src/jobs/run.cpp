#include "jobs/run.hpp"

#include "gpucore/error.hpp"
#include "io/format.hpp"
#include "jobs/crash_monitor.hpp"
#include "jobs/hang_monitor.hpp"
#include "jobs/install_cache.hpp"
#include "jobs/interrupted_captures.hpp"
#include "jobs/job_files.hpp"

namespace gpucore::jobs {
namespace {

constexpr Seconds supervision_interval = 0.25;

/// Of the record that the job still uses the recorder library.
constexpr Seconds use_record_interval = 24 * 60 * 60;

Termination supervise_job(RunOptions& options, CrashMonitor& crash_monitor) {
  HangMonitor hang_monitor(options);
  ChildProcess job(options.command, make_dump_settings(options.dumps));
  for (IntervalTimer use_record_timer(use_record_interval);;) {
    if (const std::optional<Termination> termination = job.wait_for(supervision_interval)) return *termination;
    try {
      crash_monitor.poll();
      hang_monitor.poll(job);
    } catch (const Error& error) {
      options.log_message(error.what());  // if it ended this process, the job would be killed
    }
    if (use_record_timer.has_elapsed() && !options.dumps.recorder_library.empty())
      record_installed_file_use(options.dumps.recorder_library);
  }
}

void prepare_recorder(RunOptions& options) {
  DumpOptions& run = options.dumps;
  try {
    run.recorder_library = install_recorder_library(list_cache_directories(run.directory));
  } catch (const Error& error) {
    if (run.level == DumpLevel::none) throw;
    options.log_message(format_text("the job is not recorded: {}", error.what()));
  }
  remove_expired_recordings(get_temporary_directory());
  run.recording_directory = make_recording_directory_path(get_temporary_directory());
}

}  // namespace

RunOutcome run_job(RunOptions options) {
  DumpOptions& run = options.dumps;
  create_dump_directory(run.directory);
  run.run_id = make_random_id();
  run.driver_branch = read_driver_branch();
  run.program_path = get_program_path();
  if (run.should_record) prepare_recorder(options);

  CrashMonitor crash_monitor(options);
  RunOutcome outcome{.termination = supervise_job(options, crash_monitor)};
  crash_monitor.wait_for_writers();
  complete_interrupted_captures(options);
  outcome.crashes = crash_monitor.finish();
  if (outcome.termination.signal != 0 && outcome.list_dumps().empty() &&
      !list_finished_recordings(run.recording_directory).empty()) {
    outcome.recording_directory = run.recording_directory;
  } else {
    remove_finished_recordings(run.recording_directory);
  }
  return outcome;
}

std::vector<std::string> RunOutcome::list_dumps() const {
  std::vector<std::string> paths;
  for (const JobCrash& crash : crashes) {
    if (crash.kind != CrashKind::cpu_core) paths.push_back(crash.path);
  }
  return paths;
}

}  // namespace gpucore::jobs
