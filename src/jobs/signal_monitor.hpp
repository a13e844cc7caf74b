// Tells a signal that was sent to this process alone from one that was sent to the whole job.
#pragma once

#include <sys/types.h>

#include <csignal>

#include "io/file.hpp"

namespace gpucore::jobs {

/// An idle child in this process group and cgroup. siginfo_t does not say whether a signal was sent to a group, but
/// the child then receives it too. Block the signals of interest before constructing one.
class SignalMonitor {
 public:
  SignalMonitor();
  ~SignalMonitor();
  SignalMonitor(const SignalMonitor&) = delete;
  SignalMonitor& operator=(const SignalMonitor&) = delete;

  /// Whether the child has received `signal` from the same sender, or does so within 50 ms.
  bool has_received(const siginfo_t& signal) const;

 private:
  pid_t process_id_ = 0;
  File socket_{-1};
};

/// Removes `signal_number`, which must be blocked, from the pending signals. False if it does not arrive in `timeout`.
bool dequeue_signal(int signal_number, timespec timeout, siginfo_t* signal = nullptr);

}  // namespace gpucore::jobs
