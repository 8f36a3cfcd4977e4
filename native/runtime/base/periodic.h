#pragma once

#include <chrono>
#include <functional>
#include <future>

namespace kernlift::runtime {

/// Does a chore at intervals on a thread of its own, until it is destroyed or the process begins to exit.
/// Without a thread to be had, it does nothing.
class Periodic {
 public:
  Periodic(std::chrono::milliseconds interval, std::function<void()> chore);
  ~Periodic() { stop_.set_value(); }
  Periodic(const Periodic&) = delete;
  Periodic& operator=(const Periodic&) = delete;

 private:
  std::promise<void> stop_;
  std::future<void> thread_;
};

}  // namespace kernlift::runtime
