#include "native/runtime/memory/buffer_pool.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <new>
#include <utility>

#include "native/os/os.h"

namespace kernlift::runtime {
namespace {

constexpr size_t kMaxIdleBuffers = 256;
/// It holds a whole huge page, wherever it starts. Those spare a strided or scattered access the walk of the
/// page tables.
constexpr size_t kFewestHugePageBytes = size_t{4} << 20;

/// The C library would keep the holes that such buffers leave, and sizes that grow never fit those.
constexpr size_t kFewestSystemBytes = size_t{256} << 10;

size_t RoundUp(size_t value, size_t step) { return (value + step - 1) / step * step; }

/// Eight sizes to each doubling: near sizes share buffers, and an eighth at most is wasted.
size_t SizeClass(size_t bytes) {
  return RoundUp(std::max<size_t>(bytes, 1), std::max(kPageBytes, std::bit_floor(bytes) / 8));
}

std::unique_ptr<std::byte, DeviceBuffer::Free> AllocateStorage(size_t bytes) {
  void* memory = bytes >= kFewestSystemBytes ? os::AllocatePages(bytes) :
                                             operator new (bytes, std::align_val_t{kPageBytes}, std::nothrow);
  return {static_cast<std::byte*>(memory), {bytes}};
}

}  // namespace

void DeviceBuffer::Free::operator()(std::byte* memory) const {
  bytes >= kFewestSystemBytes ? os::FreePages(memory, bytes) :
                              operator delete (memory, std::align_val_t{kPageBytes});
}

uint64_t DeviceBuffer::NextNumber() {
  static std::atomic<uint64_t> count{0};
  return ++count;
}

BufferPool::BufferPool(cl::Context context, size_t max_buffer_bytes, size_t max_idle_bytes)
    : context_(std::move(context)), max_buffer_bytes_(max_buffer_bytes), max_idle_bytes_(max_idle_bytes) {
  idle_.reserve(kMaxIdleBuffers + 1);  // So that `Return`, which runs in a deleter, cannot throw.
}

PooledBuffer BufferPool::Acquire(size_t bytes, Storage kind) {
  bytes = std::max(bytes, std::min(SizeClass(bytes), max_buffer_bytes_));
  std::unique_ptr<DeviceBuffer> buffer = TakeIdle(bytes, kind);
  if (!buffer) buffer = Create(bytes, kind);
  return {buffer.release(), [this](DeviceBuffer* idle) { Return(std::unique_ptr<DeviceBuffer>(idle)); }};
}

PooledBuffer BufferPool::Wrap(std::byte* memory, size_t bytes, bool for_writing) const {
  auto buffer = std::make_shared<DeviceBuffer>();
  const cl_mem_flags access = for_writing ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY;
  buffer->handle = cl::Buffer(context_, access | CL_MEM_USE_HOST_PTR, bytes, memory);
  buffer->bytes = bytes;
  return buffer;
}

bool BufferPool::Empty() {
  const std::lock_guard lock(mutex_);
  idle_.clear();
  unused_ = 0;
  return std::exchange(idle_bytes_, 0) > 0;
}

void BufferPool::Sweep() {
  const std::lock_guard lock(mutex_);
  while (unused_ > 0) FreeLongestIdle();
  unused_ = idle_.size();
}

void BufferPool::FreeLongestIdle() {
  idle_bytes_ -= idle_.front()->bytes;
  idle_.erase(idle_.begin());
  if (unused_ > 0) --unused_;
}

std::unique_ptr<DeviceBuffer> BufferPool::TakeIdle(size_t bytes, Storage kind) {
  const std::lock_guard lock(mutex_);
  const auto found = std::find_if(idle_.rbegin(), idle_.rend(), [&](const auto& buffer) {
    return buffer->bytes == bytes && buffer->kind == kind;
  });
  if (found == idle_.rend()) return nullptr;
  std::unique_ptr<DeviceBuffer> buffer = std::move(*found);
  if (std::cmp_less_equal(idle_.rend() - found, unused_)) --unused_;
  idle_.erase(std::next(found).base());
  idle_bytes_ -= bytes;
  return buffer;
}

std::unique_ptr<DeviceBuffer> BufferPool::Create(size_t bytes, Storage kind) const {
  auto buffer = std::make_unique<DeviceBuffer>();
  buffer->bytes = bytes;
  buffer->kind = kind;
  if (kind != Storage::kDevice) {
    buffer->storage = AllocateStorage(RoundUp(bytes, kPageBytes));
    if (!buffer->storage) throw cl::Error(CL_OUT_OF_HOST_MEMORY, "operator new");
    if (bytes >= kFewestHugePageBytes) os::PreferHugePages(buffer->storage.get(), bytes);
  }
  if (kind == Storage::kHost) return buffer;
  const cl_mem_flags flags = CL_MEM_READ_WRITE | (kind == Storage::kShared ? CL_MEM_USE_HOST_PTR : 0);
  buffer->handle = cl::Buffer(context_, flags, bytes, buffer->storage.get());
  return buffer;
}

void BufferPool::Return(std::unique_ptr<DeviceBuffer> buffer) {
  if (buffer->bytes > max_idle_bytes_) return;
  const std::lock_guard lock(mutex_);
  idle_bytes_ += buffer->bytes;
  idle_.push_back(std::move(buffer));
  while (idle_bytes_ > max_idle_bytes_ || idle_.size() > kMaxIdleBuffers) FreeLongestIdle();
}

}  // namespace kernlift::runtime
