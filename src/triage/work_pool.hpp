#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>

namespace gpucore::triage {

/// Runs indexed tasks on several threads, along with the tasks that those submit. No task may throw.
class WorkPool {
 public:
  /// Uses fewer threads if the address space limit or the process limit does not allow `thread_count`.
  explicit WorkPool(unsigned thread_count);

  /// Returns when every task has finished. Meanwhile the calling thread calls `on_tick` several times a second.
  void run_tasks(std::size_t task_count, const std::function<void(std::size_t)>& task,
                 const std::function<void()>& on_tick);

  /// Runs `task` on the calling thread if the queue is full, since each queued task holds a temporary file.
  void submit_task(std::function<void()> task);

 private:
  void run_worker(std::size_t task_count, const std::function<void(std::size_t)>& task);

  unsigned thread_count_;
  std::mutex mutex_;
  std::condition_variable work_available_;
  std::condition_variable work_finished_;
  std::deque<std::function<void()>> queue_;
  std::size_t next_index_ = 0;
  unsigned busy_count_ = 0;
};

}  // namespace gpucore::triage
