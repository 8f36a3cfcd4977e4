#pragma once

#include <atomic>
#include <memory>

#include "native/runtime/queue/feeder.h"
#include "native/runtime/queue/poller.h"

namespace kernlift::runtime {

/// Stands for the commands that one thread has queued and not waited for, so that another can wait for them.
class Fence {
 public:
  /// `feeder` may be null.
  Fence(cl::CommandQueue queue, std::shared_ptr<Feeder> feeder)
      : queue_(std::move(queue)), feeder_(std::move(feeder)) {}

  /// Waits for all that has been queued so far. Throws `cl::Error`.
  void Await() {
    is_observed_ = true;
    if (feeder_) feeder_->Drain();
    cl::Event marker;
    queue_.enqueueMarkerWithWaitList(nullptr, &marker);
    queue_.flush();
    AwaitSuccess(marker, "the launches of a batch");
  }
  /// Whether anybody may have seen what those commands stored.
  bool IsObserved() const { return is_observed_; }

 private:
  cl::CommandQueue queue_;
  std::shared_ptr<Feeder> feeder_;
  std::atomic<bool> is_observed_ = false;
};

}  // namespace kernlift::runtime
