#include "jobs/signal_monitor.hpp"

#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <iterator>

namespace gpucore::jobs {
namespace {

/// A scheduler signals a job's processes one at a time.
constexpr timespec delivery_timeout = {0, 50'000'000};

/// Otherwise `pkill gpucore` or `pkill -f 'gpucore run'` would look like a signal to the whole job.
void rename_monitor_process() {
  constexpr const char* name = "signal-monitor";
  prctl(PR_SET_NAME, name);
  std::ifstream command_line("/proc/self/cmdline");
  const auto size = std::distance(std::istreambuf_iterator<char>(command_line), {});
  if (size > 0) std::strncpy(program_invocation_name, name, size - 1);
}

[[noreturn]] void serve_signal_queries(int socket) {
  rename_monitor_process();
  for (siginfo_t query{}; read(socket, &query, sizeof query) == sizeof query;) {
    siginfo_t signal{};
    const bool has_received =
        dequeue_signal(query.si_signo, delivery_timeout, &signal) && signal.si_pid == query.si_pid;
    send(socket, &has_received, sizeof has_received, MSG_NOSIGNAL);
  }
  _exit(0);
}

/// After the whole job was stopped, SIGCONT may be sent to this process alone.
void resume_if_stopped(pid_t child) {
  siginfo_t state{};
  if (waitid(P_PID, child, &state, WSTOPPED | WNOHANG) == 0 && state.si_pid == child) kill(child, SIGCONT);
}

}  // namespace

bool dequeue_signal(int signal_number, timespec timeout, siginfo_t* signal) {
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, signal_number);
  return sigtimedwait(&set, signal, &timeout) == signal_number;
}

SignalMonitor::SignalMonitor() {
  std::array<int, 2> sockets{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets.data()) != 0) {
    throw_system_error("cannot start the job");
  }
  socket_ = File(sockets[0]);
  const File child_socket(sockets[1]);
  process_id_ = fork();
  if (process_id_ < 0) throw_system_error("cannot start the job");
  if (process_id_ > 0) return;
  close(sockets[0]);
  serve_signal_queries(sockets[1]);
}

SignalMonitor::~SignalMonitor() {
  shutdown(socket_.descriptor(), SHUT_RDWR);
  resume_if_stopped(process_id_);
  waitpid(process_id_, nullptr, 0);
}

bool SignalMonitor::has_received(const siginfo_t& signal) const {
  resume_if_stopped(process_id_);
  bool answer = false;
  return send(socket_.descriptor(), &signal, sizeof signal, MSG_NOSIGNAL) > 0 &&
         read(socket_.descriptor(), &answer, sizeof answer) > 0 && answer;
}

}  // namespace gpucore::jobs
