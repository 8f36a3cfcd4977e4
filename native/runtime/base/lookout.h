#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

namespace kernlift::runtime {

/// Where threads wait for work that comes in runs with short gaps. Waking a thread takes longer than such a
/// gap, so each keeps watch for a while before it sleeps.
class Lookout {
 public:
  /// Returns once there may be work, or with false after `Dismiss`. The test must read atomics.
  template <typename Test>
  bool Await(const Test& has_work) {
    const auto until = std::chrono::steady_clock::now() + kWatchTime;
    do {
      if (has_work()) return true;
      std::this_thread::yield();
    } while (std::chrono::steady_clock::now() < until);
    std::unique_lock lock(mutex_);
    if (is_over_) return false;
    may_have_sleeper_ = true;
    if (!has_work()) alarm_.wait(lock);
    return true;
  }

  /// Call it after making work. Even a thread that wakes too late for that keeps watch for more.
  void Alert() {
    if (!may_have_sleeper_ || !may_have_sleeper_.exchange(false)) return;
    const std::lock_guard lock(mutex_);
    alarm_.notify_all();
  }

  void Dismiss() {
    const std::lock_guard lock(mutex_);
    is_over_ = true;
    alarm_.notify_all();
  }

 private:
  static constexpr std::chrono::microseconds kWatchTime{400};

  std::atomic<bool> may_have_sleeper_ = false;
  std::mutex mutex_;
  std::condition_variable alarm_;
  bool is_over_ = false;  ///< Guarded by `mutex_`.
};

}  // namespace kernlift::runtime
