#pragma once

#include <memory>
#include <mutex>
#include <new>
#include <vector>

#include "native/driver/device.h"

namespace kernlift::runtime {

/// Drivers work on host memory in place only when it starts on a page.
inline constexpr size_t kPageBytes = 4096;

struct DeviceBuffer {
  struct Free {
    void operator()(std::byte* memory) const { operator delete (memory, std::align_val_t{kPageBytes}); }
  };

  static uint64_t NextNumber();

  /// The buffer's storage, where the device works on host memory directly. Otherwise null.
  std::unique_ptr<std::byte, Free> shared;
  cl::Buffer handle;
  size_t bytes = 0;
  const uint64_t number = NextNumber();  ///< Unlike its handle, never another buffer's.
};

/// Goes back to its pool when the last copy is dropped.
using PooledBuffer = std::shared_ptr<const DeviceBuffer>;

/// Keeps a bounded amount of one context's idle buffers for later launches. Safe to share between threads; it
/// must outlive its buffers.
class BufferPool {
 public:
  BufferPool(cl::Context context, const driver::Device& device);

  /// A buffer of at least `bytes`, never empty, with undefined contents. Throws `cl::Error`.
  PooledBuffer Acquire(size_t bytes, bool shared);

  /// A buffer over the host's own memory, which never joins the pool. Throws `cl::Error`.
  PooledBuffer Wrap(std::byte* memory, size_t bytes, bool for_writing) const;

  /// Frees the idle buffers, and says whether there were any.
  bool Empty();

 private:
  std::unique_ptr<DeviceBuffer> TakeIdle(size_t bytes, bool shared);
  std::unique_ptr<DeviceBuffer> Create(size_t bytes, bool shared) const;
  void Return(std::unique_ptr<DeviceBuffer> buffer);

  cl::Context context_;
  size_t max_buffer_bytes_;
  size_t max_idle_bytes_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<DeviceBuffer>> idle_;  ///< Longest idle first.
  size_t idle_bytes_ = 0;
};

}  // namespace kernlift::runtime
