#include "native/runtime/queue/device_context.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <tuple>

#include "native/driver/signal_guard.h"
#include "native/os/lasting.h"

namespace kernlift::runtime {
namespace {

/// Each may hold 32 MiB of pinned memory.
constexpr size_t kMaxIdleQueues = 16;
/// Idle buffers may take a quarter of the device, but less where that memory is the whole machine's.
constexpr uint64_t kMaxIdleHostBytes = uint64_t{1} << 30;
constexpr uint64_t kMaxIdleDeviceBytes = uint64_t{8} << 30;
/// A buffer that no launch has taken for one or two of these is freed.
constexpr std::chrono::seconds kSweepInterval{4};
/// A GPU's shared storage must be mapped. That is waited for, and a smaller copy by the driver costs less.
constexpr size_t kFewestMappedBytes = size_t{256} << 10;

uint64_t MaxIdleBytes(const driver::Device& device) {
  return std::min(device.target.memory_bytes / 4,
                  device.has_unified_memory ? kMaxIdleHostBytes : kMaxIdleDeviceBytes);
}

cl::Context CreateContext(const driver::Device& device) {
  const std::array<cl_context_properties, 3> properties{
      CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(device.platform.handle), 0};
  return {device.handle, properties.data()};
}

}  // namespace

std::shared_ptr<DeviceContext> DeviceContext::For(const driver::Device& device) {
  struct Holder {
    std::mutex mutex;
    std::shared_ptr<DeviceContext> context;
  };
  static std::mutex mutex;
  static auto& holders = os::Lasting(new std::map<const driver::Device*, Holder>, os::Layer::kDevices);

  std::unique_lock lookup(mutex);
  Holder& holder = holders[&device];
  lookup.unlock();
  const std::lock_guard opening(holder.mutex);
  if (!holder.context || holder.context->IsRetired()) {
    const driver::SignalGuard guard;
    holder.context.reset(new DeviceContext(device, holder.context != nullptr));
  }
  return holder.context;
}

DeviceContext::~DeviceContext() {
  // The driver may still write to the memory of a queue that could not be waited for.
  for (std::unique_ptr<Queue>& queue : idle_queues_) {
    if (queue->IsBusy()) std::ignore = queue.release();
  }
}

DeviceContext::DeviceContext(const driver::Device& device, bool follows_reset)
    : device_(device),
      follows_reset_(follows_reset),
      context_(CreateContext(device)),
      pool_(context_, device.target.max_buffer_bytes, MaxIdleBytes(device)),
      host_pool_(context_, SIZE_MAX, kMaxIdleHostBytes),
      can_share_(device.has_unified_memory && WorksOnHostMemory(0)),
      allows_zero_copy_(can_share_ && !device.target.AlignsBuffers() && WorksOnHostMemory(1)),
      sweeper_(kSweepInterval, [this] {
        pool_.Sweep();
        host_pool_.Sweep();
      }) {}

// OpenCL lets a driver keep a second copy of a buffer that is laid over host memory, and bring the two into
// step only when the buffer is mapped. This sees whether changes on either side show on the other without
// that, for memory that starts `offset` bytes into a page.
bool DeviceContext::WorksOnHostMemory(size_t offset) {
  const PooledBuffer page = pool_.Acquire(offset + sizeof(int32_t), Storage::kShared);
  std::byte* storage = page->storage.get() + offset;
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

DeviceContext::QueueLease DeviceContext::AcquireQueue(QueueMode mode) {
  if (mode == QueueMode::kShared && !can_share_) mode = QueueMode::kCopies;
  QueueLease queue(nullptr, {this});
  {
    const std::lock_guard lock(mutex_);
    const auto found = std::find_if(idle_queues_.rbegin(), idle_queues_.rend(),
                                    [&](const auto& idle) { return idle->mode() == mode; });
    if (found != idle_queues_.rend()) {
      queue.reset(found->release());
      idle_queues_.erase(std::next(found).base());
    }
  }
  if (!queue) {
    const driver::SignalGuard guard;
    queue.reset(new Queue(context_, device_, mode));
  }
  if (queue->IsBusy()) queue->Finish();
  return queue;
}

PlacementRules DeviceContext::RulesFor(QueueMode mode) const {
  const bool is_host = device_.target.architecture.is_host;
  if (mode != QueueMode::kShared || !can_share_) return {.is_host = is_host};
  return {.shared_from_bytes = is_host ? 0 : kFewestMappedBytes,
          .allows_zero_copy = allows_zero_copy_,
          .is_host = is_host};
}

bool DeviceContext::NoteCaller() {
  if (has_several_callers_) return true;
  std::thread::id first = first_caller_;
  if (first == std::thread::id() && first_caller_.compare_exchange_strong(first, std::this_thread::get_id()))
    return false;
  if (first != std::this_thread::get_id()) has_several_callers_ = true;
  return has_several_callers_;
}

void DeviceContext::Retire() {
  is_retired_ = true;
  pool_.Empty();
  host_pool_.Empty();
  const std::lock_guard lock(mutex_);
  std::erase_if(idle_queues_, [](const std::unique_ptr<Queue>& queue) { return !queue->IsBusy(); });
}

void DeviceContext::ReturnQueue::operator()(Queue* queue) const {
  std::unique_ptr<Queue> owned(queue);
  if (queue->IsBusy()) queue->Abandon();
  const std::lock_guard lock(context->mutex_);
  // The driver may still write to the memory of a queue that could not be waited for, so that one must live.
  if (queue->IsBusy() || context->idle_queues_.size() < kMaxIdleQueues) {
    context->idle_queues_.push_back(std::move(owned));
  }
}

}  // namespace kernlift::runtime
