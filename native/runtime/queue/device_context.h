#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "native/driver/device.h"
#include "native/runtime/base/periodic.h"
#include "native/runtime/memory/buffer_pool.h"
#include "native/runtime/queue/queue.h"

namespace kernlift::runtime {

/// A device's OpenCL context, with its pools. Safe to share between threads.
class DeviceContext : public std::enable_shared_from_this<DeviceContext> {
 public:
  struct ReturnQueue {
    DeviceContext* context;
    void operator()(Queue* queue) const;
  };
  /// Dropping it abandons whatever the queue has not finished.
  using QueueLease = std::unique_ptr<Queue, ReturnQueue>;

  /// Opens the device the first time, and again after a reset. Needs: a device that lasts as long as the
  /// library. Throws `cl::Error`.
  static std::shared_ptr<DeviceContext> For(const driver::Device& device);
  ~DeviceContext();

  const driver::Device& device() const { return device_; }
  const cl::Context& handle() const { return context_; }
  BufferPool& pool() { return pool_; }
  /// Host memory for twins.
  BufferPool& host_pool() { return host_pool_; }
  /// What the device allows a launch that asks for queues of this mode.
  PlacementRules RulesFor(QueueMode mode) const;

  /// The storage that the host can fill for this queue with no command, if there is one.
  Storage StorageFor(const Queue& queue) const {
    return RulesFor(queue.mode()).shared_from_bytes == 0 ? Storage::kShared : Storage::kDevice;
  }

  /// An idle queue. `kShared` becomes `kCopies` on a device with memory of its own. Throws `cl::Error`.
  QueueLease AcquireQueue(QueueMode mode);

  /// Whether the system is likely to reset the device under a long kernel, or has done so.
  bool HasWatchdog() const { return follows_reset_ || device_.target.has_watchdog; }
  /// Notes that the calling thread launches here, and says whether any other has.
  bool NoteCaller();

  /// Gives this context up after the device has been reset, which may have killed it. What is resident here
  /// can still be asked for.
  void Retire();
  bool IsRetired() const { return is_retired_; }

 private:
  DeviceContext(const driver::Device& device, bool follows_reset);
  bool WorksOnHostMemory(size_t offset);

  const driver::Device& device_;
  bool follows_reset_;
  cl::Context context_;
  BufferPool pool_;
  BufferPool host_pool_;
  bool can_share_;
  bool allows_zero_copy_;  ///< Kernels work directly on host memory at any address, such as a Java array's.
  std::atomic<std::thread::id> first_caller_;
  std::atomic<bool> has_several_callers_ = false;
  std::atomic<bool> is_retired_ = false;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Queue>> idle_queues_;
  Periodic sweeper_;
};

}  // namespace kernlift::runtime
