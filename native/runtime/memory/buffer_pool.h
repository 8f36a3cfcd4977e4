#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "native/driver/device.h"

namespace kernlift::runtime {

/// Drivers work on host memory in place only when it starts on a page.
inline constexpr size_t kPageBytes = 4096;

/// Where a buffer's contents are.
enum class Storage : uint8_t {
  kDevice,  ///< Wherever the driver puts them.
  kShared,  ///< In host memory that the device works on directly.
  kHost,    ///< In host memory that the device never sees. Such a buffer has no handle.
};

struct DeviceBuffer {
  struct Free {
    void operator()(std::byte* memory) const;

    size_t bytes;
  };

  static uint64_t NextNumber();

  Storage kind = Storage::kDevice;
  std::unique_ptr<std::byte, Free> storage;  ///< Null for `Storage::kDevice`.
  cl::Buffer handle;
  size_t bytes = 0;
  const uint64_t number = NextNumber();  ///< Unlike its handle, never another buffer's.
  /// Whether a launch has taken it. A driver may put off allocating it until then, and fail only there.
  mutable std::atomic<bool> is_allocated = false;
};

/// Goes back to its pool when the last copy is dropped.
using PooledBuffer = std::shared_ptr<const DeviceBuffer>;

/// Keeps a bounded amount of one context's idle buffers for later launches. Safe to share between threads; it
/// must outlive its buffers.
class BufferPool {
 public:
  BufferPool(cl::Context context, size_t max_buffer_bytes, size_t max_idle_bytes);

  /// A buffer of at least `bytes`, never empty, with undefined contents. Throws `cl::Error`.
  PooledBuffer Acquire(size_t bytes, Storage kind);

  /// A buffer over the host's own memory, which never joins the pool. Throws `cl::Error`.
  PooledBuffer Wrap(std::byte* memory, size_t bytes, bool for_writing) const;

  /// Frees the idle buffers, and says whether there were any.
  bool Empty();
  /// Frees those that have been idle since the last call.
  void Sweep();

 private:
  std::unique_ptr<DeviceBuffer> TakeIdle(size_t bytes, Storage kind);
  std::unique_ptr<DeviceBuffer> Create(size_t bytes, Storage kind) const;
  void FreeLongestIdle();
  void Return(std::unique_ptr<DeviceBuffer> buffer);

  cl::Context context_;
  size_t max_buffer_bytes_;
  size_t max_idle_bytes_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<DeviceBuffer>> idle_;  ///< Longest idle first.
  size_t idle_bytes_ = 0;
  size_t unused_ = 0;  ///< So many of them have been idle since the last `Sweep`.
};

}  // namespace kernlift::runtime
