#include "native/runtime/queue/mappings.h"

#include <utility>

#include "native/runtime/queue/poller.h"

namespace kernlift::runtime {

std::byte* Mappings::Open(const PooledBuffer& buffer, size_t offset, size_t bytes, bool for_writing) {
  parts_.reserve(parts_.size() + 1);
  cl::Event opening;
  void* address =
      queue_.enqueueMapBuffer(buffer->handle, for_writing ? CL_TRUE : CL_FALSE,
                              for_writing ? CL_MAP_WRITE : CL_MAP_READ, offset, bytes, nullptr, &opening);
  parts_.push_back({buffer, address, std::move(opening)});
  return static_cast<std::byte*>(address);
}

void Mappings::CloseLast() {
  queue_.enqueueUnmapMemObject(parts_.back().buffer->handle, parts_.back().address);
  parts_.pop_back();
}

void Mappings::AwaitLast() const {
  if (!parts_.empty()) AwaitSuccess(parts_.back().opening, "a mapping");
}

void Mappings::CloseAll() noexcept {
  if (parts_.empty()) return;
  for (const Part& part : parts_) {
    clEnqueueUnmapMemObject(queue_(), part.buffer->handle(), part.address, 0, nullptr, nullptr);
  }
  clFinish(queue_());
  parts_.clear();
}

}  // namespace kernlift::runtime
