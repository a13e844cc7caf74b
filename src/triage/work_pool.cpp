#include "triage/work_pool.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

namespace gpucore::triage {
namespace {

constexpr std::chrono::milliseconds tick_interval{100};

/// A thread reserves its stack, a malloc arena of up to 128 MiB, a PageStore of 144 MiB and a decoder's window.
constexpr rlim_t address_space_per_thread = 512 << 20;

}  // namespace

WorkPool::WorkPool(unsigned thread_count) : thread_count_(thread_count) {
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    if (rlimit limit{}; getrlimit(resource, &limit) == 0)
      thread_count_ =
          static_cast<unsigned>(std::clamp<rlim_t>(limit.rlim_cur / address_space_per_thread, 1, thread_count_));
  }
}

void WorkPool::run_tasks(std::size_t task_count, const std::function<void(std::size_t)>& task,
                         const std::function<void()>& on_tick) {
  std::vector<std::jthread> workers;
  workers.reserve(thread_count_);
  try {
    for (unsigned i = 0; i < thread_count_; ++i) workers.emplace_back([&] { run_worker(task_count, task); });
  } catch (const std::system_error&) {
    if (workers.empty()) run_worker(task_count, task);
  }

  const auto is_finished = [&] { return next_index_ == task_count && busy_count_ == 0 && queue_.empty(); };
  for (std::unique_lock lock(mutex_); !work_finished_.wait_for(lock, tick_interval, is_finished); lock.lock()) {
    lock.unlock();
    on_tick();
  }
}

void WorkPool::submit_task(std::function<void()> task) {
  std::unique_lock lock(mutex_);
  if (queue_.size() < thread_count_) {
    queue_.push_back(std::move(task));
    work_available_.notify_one();
    return;
  }
  lock.unlock();
  task();
}

void WorkPool::run_worker(std::size_t task_count, const std::function<void(std::size_t)>& task) {
  std::unique_lock lock(mutex_);
  while (true) {
    work_available_.wait(lock, [&] { return !queue_.empty() || next_index_ < task_count || busy_count_ == 0; });
    std::function<void()> next_task;
    if (!queue_.empty()) {
      next_task = std::move(queue_.front());
      queue_.pop_front();
    } else if (next_index_ < task_count) {
      next_task = [&task, index = next_index_++] { task(index); };
    } else {
      break;
    }
    ++busy_count_;
    lock.unlock();
    std::exchange(next_task, nullptr)();
    lock.lock();
    --busy_count_;
  }
  work_available_.notify_all();
  work_finished_.notify_all();
}

}  // namespace gpucore::triage
