#include "native/runtime/device_context.h"

#include <algorithm>
#include <chrono>
#include <cstring>
#include <map>
#include <tuple>

#include "native/driver/signal_guard.h"
#include "native/os/lasting.h"

namespace kernlift::runtime {
namespace {

/// Each may hold 32 MiB of pinned memory.
constexpr size_t kMaxIdleLanes = 16;
/// Long enough for another thread's slice to end.
constexpr std::chrono::milliseconds kWaitForCores{20};

cl::Context CreateContext(const driver::Device& device) {
  const std::array<cl_context_properties, 3> properties{
      CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(device.platform.handle), 0};
  return {device.handle, properties.data()};
}

}  // namespace

DeviceContext& DeviceContext::For(const driver::Device& device) {
  struct Holder {
    std::mutex mutex;
    std::unique_ptr<DeviceContext> context;
  };
  static std::mutex mutex;
  static auto& holders = os::Lasting(new std::map<const driver::Device*, Holder>, os::Layer::kDevices);

  std::unique_lock lookup(mutex);
  Holder& holder = holders[&device];
  lookup.unlock();
  const std::lock_guard opening(holder.mutex);
  if (holder.context == nullptr) {
    const driver::SignalGuard guard;
    holder.context.reset(new DeviceContext(device));
  }
  return *holder.context;
}

DeviceContext::~DeviceContext() {
  // The driver may still write to the memory of a lane that could not be waited for.
  for (std::unique_ptr<Lane>& lane : idle_lanes_) {
    if (lane->IsBusy()) std::ignore = lane.release();
  }
}

DeviceContext::DeviceContext(const driver::Device& device)
    : device_(device),
      context_(CreateContext(device)),
      pool_(context_, device),
      can_share_(device.has_unified_memory && WorksOnHostMemory(0)),
      can_borrow_(can_share_ && WorksOnHostMemory(1)) {}

// OpenCL lets a driver keep a second copy of a buffer that is laid over host memory, and bring the two into
// step only when the buffer is mapped. This sees whether changes on either side show on the other without
// that, for memory that starts `offset` bytes into a page.
bool DeviceContext::WorksOnHostMemory(size_t offset) {
  const PooledBuffer page = pool_.Acquire(offset + sizeof(int32_t), true);
  std::byte* storage = page->shared.get() + offset;
  const PooledBuffer buffer = offset == 0 ? page : pool_.Wrap(storage, sizeof(int32_t), true);
  const cl::CommandQueue queue(context_, device_.handle);
  for (int32_t value = 1; value <= 2; ++value) {
    int32_t seen = 0;
    std::memcpy(storage, &value, sizeof value);
    queue.enqueueReadBuffer(buffer->handle, CL_TRUE, 0, sizeof seen, &seen);
    if (seen != value) return false;
  }
  const int32_t value = 3;
  queue.enqueueWriteBuffer(buffer->handle, CL_TRUE, 0, sizeof value, &value);
  queue.finish();
  return std::memcmp(storage, &value, sizeof value) == 0;
}

DeviceContext::LaneLease DeviceContext::AcquireLane(LaneMode mode) {
  if (mode == LaneMode::kShared && !can_share_) mode = LaneMode::kCopies;
  LaneLease lane(nullptr, {this});
  {
    const std::lock_guard lock(mutex_);
    const auto found = std::find_if(idle_lanes_.rbegin(), idle_lanes_.rend(),
                                    [&](const auto& idle) { return idle->mode() == mode; });
    if (found != idle_lanes_.rend()) {
      lane.reset(found->release());
      idle_lanes_.erase(std::next(found).base());
    }
  }
  if (!lane) {
    const driver::SignalGuard guard;
    lane.reset(new Lane(context_, device_, mode));
  }
  if (lane->IsBusy()) lane->Finish();
  return lane;
}

std::shared_lock<std::shared_timed_mutex> DeviceContext::ShareCores() {
  return can_borrow_ && device_.limits.is_cpu ? std::shared_lock(cores_)
                                              : std::shared_lock<std::shared_timed_mutex>();
}

std::unique_lock<std::shared_timed_mutex> DeviceContext::TryReserveCores() {
  // By the system's clock, since thread sanitizers do not know the call that waits by the steady one.
  return {cores_, std::chrono::system_clock::now() + kWaitForCores};
}

void DeviceContext::ReturnLane::operator()(Lane* lane) const {
  std::unique_ptr<Lane> owned(lane);
  if (lane->IsBusy()) lane->Abandon();
  const std::lock_guard lock(context->mutex_);
  // The driver may still write to the memory of a lane that could not be waited for, so that one must live.
  if (lane->IsBusy() || context->idle_lanes_.size() < kMaxIdleLanes) {
    context->idle_lanes_.push_back(std::move(owned));
  }
}

}  // namespace kernlift::runtime
