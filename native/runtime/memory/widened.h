#pragma once

#include <memory>
#include <utility>

#include "native/runtime/memory/host_buffer.h"

namespace kernlift::runtime {

/// An array of bytes, taken for wider elements. It is that array in another form, as a row of a matrix is.
class Widened final : public HostBuffer {
 public:
  Widened(std::unique_ptr<HostBuffer> bytes, size_t element_bytes)
      : HostBuffer(element_bytes, bytes->length() / static_cast<int64_t>(element_bytes)),
        bytes_(std::move(bytes)) {}

  void Read(Span span, void* to) override { bytes_->Read(InBytes(span), to); }
  void Write(Span span, const void* from) override { bytes_->Write(InBytes(span), from); }
  void WriteChanges(const Versions& versions) override {
    bytes_->WriteChanges({InBytes(versions.span), 1, versions.twin, versions.results});
  }
  void WriteChangesUnlessChanged(const Versions& versions) override {
    bytes_->WriteChangesUnlessChanged({InBytes(versions.span), 1, versions.twin, versions.results});
  }
  std::unique_ptr<HostBuffer> Retain() const override {
    return std::make_unique<Widened>(bytes_->Retain(), BytesOf(1));
  }
  bool Includes(const HostBuffer& retained) const override { return bytes_->Includes(retained); }
  bool IncludesAll(const HostBuffer& retained) const override { return bytes_->IncludesAll(retained); }
  bool Is(const HostBuffer& retained) const override {
    return retained.BytesOf(1) == BytesOf(1) && bytes_->Is(retained.Underlying());
  }
  int64_t ReachingBlock() const override { return bytes_->ReachingBlock(); }
  bool IsGone() const override { return bytes_->IsGone(); }
  const HostBuffer& Underlying() const override { return *bytes_; }

 private:
  Span InBytes(Span span) const {
    return {static_cast<int64_t>(BytesOf(span.begin)), static_cast<int64_t>(BytesOf(span.end))};
  }

  std::unique_ptr<HostBuffer> bytes_;
};

}  // namespace kernlift::runtime
