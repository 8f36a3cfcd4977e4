#include "native/runtime/queue/poller.h"

#include <chrono>
#include <thread>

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

cl_int StatusOf(const cl::Event& command) noexcept {
  cl_int state = CL_QUEUED;
  const cl_int status =
      clGetEventInfo(command(), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, nullptr);
  return status == CL_SUCCESS ? state : status;
}

void AwaitSuccess(const cl::Event& command, const char* what) {
  cl_int state = command.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>();
  while (state > CL_COMPLETE) {
    const cl_int status = clWaitForEvents(1, &command());
    // Then the command's own status says more.
    if (status != CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
      driver::RequireSuccess(status, "clWaitForEvents");
    state = command.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>();
  }
  if (state < CL_COMPLETE) throw cl::Error(state, what);
}

void PollUntilIdle(const cl::CommandQueue& queue) noexcept {
  cl_event marker = nullptr;
  if (clEnqueueMarkerWithWaitList(queue(), 0, nullptr, &marker) != CL_SUCCESS) return;
  cl_int state = CL_QUEUED;
  cl_int status = clFlush(queue());
  while (status == CL_SUCCESS && state > CL_COMPLETE) {
    std::this_thread::sleep_for(kPollTime);
    status = clGetEventInfo(marker, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, nullptr);
  }
  clReleaseEvent(marker);
}

}  // namespace kernlift::runtime
