#pragma once

#include <atomic>

#include "recorder/support/system.hpp"

namespace gpucore::recorder {

/// Unlike a mutex, it is released by a plain store, which does not wait for the event's stores to reach the cache.
class SpinLock {
 public:
  void lock() {
    if (is_locked_.exchange(true, std::memory_order_acquire)) [[unlikely]] {
      lock_contended();
    }
  }

  void unlock() { is_locked_.store(false, std::memory_order_release); }

 private:
  [[gnu::noinline, gnu::cold]] void lock_contended() {
    for (unsigned attempt = 0;
         is_locked_.load(std::memory_order_relaxed) || is_locked_.exchange(true, std::memory_order_acquire);
         ++attempt) {
      if (attempt > max_spin_count) sleep_microseconds(20);  // The owner is descheduled, or collects garbage.
    }
  }

  static constexpr unsigned max_spin_count = 20'000;
  std::atomic<bool> is_locked_ = false;
};

class LockGuard {
 public:
  explicit LockGuard(SpinLock& lock) : lock_(lock) { lock_.lock(); }
  LockGuard(const LockGuard&) = delete;
  LockGuard& operator=(const LockGuard&) = delete;
  ~LockGuard() { lock_.unlock(); }

 private:
  SpinLock& lock_;
};

}  // namespace gpucore::recorder
