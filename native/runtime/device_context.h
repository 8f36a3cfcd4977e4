#pragma once

#include <memory>
#include <mutex>
#include <shared_mutex>
#include <vector>

#include "native/driver/device.h"
#include "native/runtime/buffer_pool.h"
#include "native/runtime/lane.h"

namespace kernlift::runtime {

/// A device's one OpenCL context, with its pools. Safe to share between threads, and lasts as long as the
/// library.
class DeviceContext {
 public:
  struct ReturnLane {
    DeviceContext* context;
    void operator()(Lane* lane) const;
  };
  /// Dropping it abandons whatever the lane has not finished.
  using LaneLease = std::unique_ptr<Lane, ReturnLane>;

  /// Opens the device the first time. Needs: a device that lasts as long as the library. Throws `cl::Error`.
  static DeviceContext& For(const driver::Device& device);
  ~DeviceContext();

  const driver::Device& device() const { return device_; }
  const cl::Context& handle() const { return context_; }
  BufferPool& pool() { return pool_; }
  /// Whether kernels work directly on host memory at any address, such as a Java array's.
  bool can_borrow() const { return can_borrow_; }

  /// An idle lane. `kShared` becomes `kCopies` on a device with memory of its own. Throws `cl::Error`.
  LaneLease AcquireLane(LaneMode mode);

  /// To be held while kernels run on anything but borrowed memory.
  std::shared_lock<std::shared_timed_mutex> ShareCores();
  /// To be held while a kernel runs on borrowed memory, so that it never waits behind a long one. Not locked
  /// if the device stays busy.
  std::unique_lock<std::shared_timed_mutex> TryReserveCores();

 private:
  explicit DeviceContext(const driver::Device& device);
  bool WorksOnHostMemory(size_t offset);

  const driver::Device& device_;
  cl::Context context_;
  BufferPool pool_;
  bool can_share_;
  bool can_borrow_;
  std::shared_timed_mutex cores_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Lane>> idle_lanes_;
};

}  // namespace kernlift::runtime
