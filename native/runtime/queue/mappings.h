#pragma once

#include <vector>

#include "native/runtime/memory/buffer_pool.h"

namespace kernlift::runtime {

/// The parts of shared buffers that the host may touch, on a device whose caches are not the host's.
class Mappings {
 public:
  /// `queue` must outlive this.
  explicit Mappings(const cl::CommandQueue& queue) : queue_(queue) {}

  /// Gives the part's address: for writing at once, for reading once the queue has finished. Throws
  /// `cl::Error`.
  std::byte* Open(const PooledBuffer& buffer, size_t offset, size_t bytes, bool for_writing);
  /// Queues the return to the device of the part that was opened last. Throws `cl::Error`.
  void CloseLast();
  /// Waits until the part that was opened last is the host's, and so all before it. Throws `cl::Error`.
  void AwaitLast() const;
  /// Returns all parts, and waits for that. A failure is left for a later launch to meet, since this one's
  /// results are complete.
  void CloseAll() noexcept;

 private:
  struct Part {
    PooledBuffer buffer;
    void* address = nullptr;
    cl::Event opening;
  };

  const cl::CommandQueue& queue_;
  std::vector<Part> parts_;
};

}  // namespace kernlift::runtime
