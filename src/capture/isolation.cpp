#include "capture/isolation.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <csignal>
#include <exception>

#include "io/file.hpp"
#include "io/format.hpp"

namespace gpucore::capture {
namespace {

/// Writes the error text, which is empty on success, and a NUL.
[[noreturn]] void run_task_and_exit(const std::function<void()>& task, int result_pipe) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);  // it could replace the job's
  std::string error_text;
  try {
    task();
  } catch (const std::exception& error) {
    error_text = std::string(error.what()).substr(0, PIPE_BUF - 1);
  }
  _exit(write(result_pipe, error_text.c_str(), error_text.size() + 1) > 0 ? 0 : 1);
}

}  // namespace

// The result comes through a pipe, since the driver's child may inherit blocked or ignored signals.
std::optional<std::string> run_isolated(const std::function<void()>& task, std::chrono::milliseconds timeout) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw_system_error("cannot create a pipe");
  const File result_pipe(ends[0]);
  const pid_t child = fork();
  if (child == 0) run_task_and_exit(task, ends[1]);
  close(ends[1]);
  if (child < 0) throw_system_error("cannot start a process");

  pollfd event{result_pipe.descriptor(), POLLIN, 0};
  if (poll(&event, 1, static_cast<int>(timeout.count())) <= 0) {
    kill(child, SIGKILL);
    waitpid(child, nullptr, 0);
    return format_text("it timed out after {:g} s", std::chrono::duration<double>(timeout).count());
  }
  std::array<char, PIPE_BUF> error_text{};
  const bool has_result = read(result_pipe.descriptor(), error_text.data(), error_text.size()) > 0;
  waitpid(child, nullptr, 0);
  if (!has_result) return "it crashed or was killed";
  return error_text[0] != '\0' ? std::optional<std::string>(error_text.data()) : std::nullopt;
}

}  // namespace gpucore::capture
