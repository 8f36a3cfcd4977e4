#pragma once

#include "native/driver/device.h"

namespace kernlift::runtime {

/// Stays awake for a moment while a pass runs, on a driver whose own wait puts the thread to sleep at once.
/// Waking it again takes as long as all the rest of a small launch. For one thread at a time.
class Poller {
 public:
  explicit Poller(const driver::Device& device);

  /// Returns when the pass is over or the moment is. Throws `cl::Error`.
  void Poll(const cl::CommandQueue& queue, const cl::Event& pass);

 private:
  bool is_worthwhile_;
  int rests_ = 0;  ///< How many calls are to return at once, since polling was lately in vain.
};

/// A command's `CL_EVENT_COMMAND_EXECUTION_STATUS`, or the error of asking for it.
cl_int StatusOf(const cl::Event& command) noexcept;

/// Returns once the command is complete. Throws `cl::Error`, which names it as `what`, if it has failed.
void AwaitSuccess(const cl::Event& command, const char* what);

/// Waits for a queue where `clFinish` has failed. A driver that fails this too is taken to have stopped.
void PollUntilIdle(const cl::CommandQueue& queue) noexcept;

}  // namespace kernlift::runtime
