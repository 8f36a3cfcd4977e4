#include "native/runtime/poller.h"

#include <chrono>

#include "native/driver/text.h"
#include "native/os/os.h"

namespace kernlift::runtime {
namespace {

constexpr std::chrono::microseconds kPollTime{60};
/// A kernel that is not brief needs the core more than the poller does.
constexpr int kRestsAfterMiss = 7;

}  // namespace

Poller::Poller(const driver::Device& device)
    : is_worthwhile_(driver::Contains(device.platform.name, "Portable Computing") && os::UsableCores() > 1) {}

void Poller::Poll(const cl::CommandQueue& queue, const cl::Event& pass) {
  if (!is_worthwhile_) return;
  if (rests_ > 0) {
    --rests_;
    return;
  }
  queue.flush();
  const auto until = std::chrono::steady_clock::now() + kPollTime;
  while (pass.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() > CL_COMPLETE) {
    if (std::chrono::steady_clock::now() < until) continue;
    rests_ = kRestsAfterMiss;
    return;
  }
}

}  // namespace kernlift::runtime
