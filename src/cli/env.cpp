#include <unistd.h>

#include "cli/dump_options.hpp"
#include "cli/output.hpp"
#include "gpucore/error.hpp"
#include "io/format.hpp"
#include "jobs/job_files.hpp"

namespace gpucore::cli {
namespace {

/// A container sees only the dump directory, so the recorder and gpucore are installed there. That directory is a path
/// in the container, and is not created here.
void install_for_container(jobs::DumpOptions& options) {
  if (access(options.directory.c_str(), W_OK) != 0) {
    throw Error(ErrorKind::unreadable, format_text("{} is not a writable directory on this machine; create it, and "
                                                   "mount it at the same path in the container",
                                                   options.directory));
  }
  options.recorder_library = jobs::install_recorder_library({jobs::make_install_directory_path(options.directory)});
  options.recording_directory = jobs::make_recording_directory_path("/tmp");
}

void install_for_script(jobs::DumpOptions& options) {
  options.recorder_library = jobs::install_recorder_library(jobs::list_cache_directories(options.directory));
  options.recording_directory = jobs::make_recording_directory_path(jobs::get_temporary_directory());
  jobs::remove_expired_recordings(jobs::get_temporary_directory());
}

int execute_env(const Arguments& arguments) {
  if (!arguments.operands.empty()) reject("env only prints settings; to start a job, use 'gpucore run -- COMMAND'");
  const bool is_script = arguments.choice("format", {"sh", "env-file"}) == "sh";
  jobs::DumpOptions options = parse_dump_options(arguments);
  if (arguments.has("on-request")) options.pipe_prefix = "/tmp/gpucore-pipe";
  options.driver_branch = jobs::read_driver_branch();
  options.program_path = jobs::get_program_path();
  try {
    if (is_script) jobs::create_dump_directory(options.directory);
  } catch (const Error& error) {
    log_message(error.what());  // the directory may exist only on the job's nodes
  }
  try {
    if (options.should_record) {
      (is_script ? install_for_script : install_for_container)(options);
      options.program_path = jobs::install_program(options.recorder_library);
    }
  } catch (const Error& error) {
    if (options.level == jobs::DumpLevel::none) throw;
    options.recorder_library.clear();
    log_message(format_text("the job will not be recorded: {}", error.what()));
  }
  const std::vector<jobs::Setting> settings = jobs::make_dump_settings(options);
  return print(is_script ? jobs::format_shell_script(settings) : jobs::format_env_file(settings));
}

}  // namespace

Command env_command() {
  return {.operands = "",
          .description =
              "Prints the settings with which 'gpucore run' switches on dumps and the recorder, for a job script or a\n"
              "container.",
          .options = with_dump_options(
              {{"on-request", "",
                "also let a stuck process be asked for its dump, by a write to /tmp/gpucore-pipe.HOST.PID"},
               {"format", "sh|env-file", "commands for a shell (the default), or lines for docker's --env-file"}}),
          .examples =
              "eval \"$(gpucore env --dir /scratch/dumps)\"\n"
              "gpucore env --dir /scratch/dumps --format env-file > dumps.env",
          .run = execute_env};
}

}  // namespace gpucore::cli
