#include "recorder/faults/sticky_error.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>

#include "formats/recording_environment.hpp"

namespace gpucore::recorder {
namespace {

enum class ErrorState { none, handling, unsaved, saved };
constinit std::atomic<ErrorState> error_state = ErrorState::none;

constexpr long handler_poll_interval_us = 2000;

bool is_inherited_by_handler(std::string_view variable) {
  return !variable.starts_with("LD_PRELOAD=") && !variable.starts_with("CUDA_COREDUMP_") &&
         !(variable.starts_with("CUDA_ENABLE_") && variable.find("COREDUMP") != std::string_view::npos);
}

/// Returns the handler's process id, or 0.
pid_t spawn_handler(const char* command, const char* recording_path) {
  Vector<const char*> environment;
  for (char** variable = environ; *variable != nullptr; ++variable) {
    if (is_inherited_by_handler(*variable) && !environment.push_back(*variable)) return 0;
  }
  if (!environment.push_back(nullptr)) return 0;
  std::array<char, 16> process_id{};
  std::snprintf(process_id.data(), process_id.size(), "%d", getpid());
  const auto arguments =
      std::to_array<const char*>({"sh", "-c", command, "gpucore", recording_path, process_id.data(), nullptr});

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  pid_t handler = 0;
  const int error = posix_spawn(&handler, "/bin/sh", &actions, nullptr, const_cast<char**>(arguments.data()),
                                const_cast<char**>(environment.begin()));
  posix_spawn_file_actions_destroy(&actions);
  return error == 0 ? handler : 0;
}

/// Returns whether the handler exited with status 0. It is killed after the timeout.
bool wait_for_handler(pid_t handler) {
  int status = 0;
  for (long elapsed_us = 0; elapsed_us < format::crash_handler_timeout_seconds * 1'000'000L;
       elapsed_us += handler_poll_interval_us) {
    const pid_t result = waitpid(handler, &status, WNOHANG);
    if (result == handler) return status == 0;
    if (result < 0 && errno != EINTR) return false;  // The job ignores SIGCHLD, or has reaped the handler.
    sleep_microseconds(handler_poll_interval_us);
  }
  kill(handler, SIGKILL);
  waitpid(handler, &status, 0);
  return false;
}

void record_error(Recorder& recorder, Result result, const char* function_name) {
  format::ErrorEvent error{
      .event = make_event_header(format::RecordKind::error, recorder.contexts.find_current_device()),
      .code = static_cast<std::uint32_t>(result)};
  const LockGuard guard(recorder.lock);
  error.function = recorder.definitions.intern_string({function_name, std::strcspn(function_name, "_")});
  const EventPosition position = recorder.append_locked(error, StackSelection::python_and_native);
  recorder.header.first_error.event = error.event;
  recorder.ring.visit_event(position,
                            [&](const format::EventHeader& event) { recorder.header.first_error.event = event; });
  recorder.header.first_error.function = error.function;
  publish(recorder.header.first_error.code, error.code);
}

}  // namespace

bool run_handler(const char* variable, const char* recording_path) {
  const char* const command = std::getenv(variable);
  const pid_t handler = command != nullptr && *command != '\0' ? spawn_handler(command, recording_path) : 0;
  return handler != 0 && wait_for_handler(handler);
}

[[gnu::noinline]] void report_if_sticky(Recorder& recorder, Result result, const char* function_name) {
  if (!is_sticky_error(result)) return;
  if (auto state = ErrorState::none; !error_state.compare_exchange_strong(state, ErrorState::handling)) {
    while (error_state == ErrorState::handling) sleep_microseconds(handler_poll_interval_us);
    return;
  }
  record_error(recorder, result, function_name);
  const bool is_saved = run_handler(format::crash_handler_variable, recorder.path.data());
  error_state = is_saved ? ErrorState::saved : ErrorState::unsaved;
}

bool has_unsaved_error() {
  const ErrorState state = error_state;
  return state == ErrorState::handling || state == ErrorState::unsaved;
}

void reset_error_state() { error_state = ErrorState::none; }

}  // namespace gpucore::recorder
