#pragma once

#include <utility>

#include "native/runtime/base/span_set.h"
#include "native/runtime/memory/buffer_pool.h"
#include "native/runtime/memory/host_buffer.h"

namespace kernlift::runtime {

/// What a device's copy of an array held when it was last uploaded or fetched. It stands in the array's place
/// in those transfers, so that a fetch stores only what work items have changed since.
class Twin final : public HostBuffer {
 public:
  /// `contents` is host memory of the array's size. The array must outlive this.
  Twin(HostBuffer& array, PooledBuffer contents)
      : HostBuffer(array.BytesOf(1), array.length()), array_(array), contents_(std::move(contents)) {}

  void Read(Span span, void* to) override;
  void Write(Span span, const void* from) override;

  /// Whether Java's array holds anything else in the span.
  bool DiffersFromArray(Span span) const;

  /// The results that work items are known to have stored, which are written whether they differ or not.
  SpanSet filled;

 private:
  std::byte* At(int64_t element) const { return contents_->storage.get() + BytesOf(element); }

  HostBuffer& array_;
  PooledBuffer contents_;
};

}  // namespace kernlift::runtime
