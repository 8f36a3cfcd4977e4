#pragma once

#include <atomic>

#include "native/runtime/queue/poller.h"

namespace kernlift::runtime {

/// Stands for the commands that one thread has queued and not waited for, so that another can wait for them.
class Fence {
 public:
  explicit Fence(cl::CommandQueue queue) : queue_(std::move(queue)) {}

  /// Waits for all that has been queued so far. Throws `cl::Error`.
  void Await() {
    is_observed_ = true;
    cl::Event marker;
    queue_.enqueueMarkerWithWaitList(nullptr, &marker);
    queue_.flush();
    AwaitSuccess(marker, "the launches of a batch");
  }
  /// Whether anybody may have seen what those commands stored.
  bool IsObserved() const { return is_observed_; }

 private:
  cl::CommandQueue queue_;
  std::atomic<bool> is_observed_ = false;
};

}  // namespace kernlift::runtime
