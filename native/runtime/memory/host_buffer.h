#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "native/runtime/memory/changes.h"
#include "translator/types/launch.h"
#include "translator/types/regions.h"

namespace kernlift::runtime {

/// The host's side of one device buffer: an array, or data that is gathered from many objects.
class HostBuffer {
 public:
  HostBuffer(size_t element_bytes, int64_t length) : element_bytes_(element_bytes), length_(length) {}
  virtual ~HostBuffer() = default;
  HostBuffer(const HostBuffer&) = delete;
  HostBuffer& operator=(const HostBuffer&) = delete;

  int64_t length() const { return length_; }
  size_t BytesOf(int64_t elements) const { return static_cast<size_t>(elements) * element_bytes_; }

  /// Copies the span's elements to `to`, end to end.
  virtual void Read(Span span, void* to) = 0;
  virtual void Write(Span span, const void* from) = 0;
  /// Stores the results that differ from their twins, and touches no other element.
  virtual void WriteChanges(const Versions& versions);
  /// The same, but each by a compare-and-set from its twin, so that what another thread stores there stays.
  /// Needs: a result of `Retain`.
  virtual void WriteChangesUnlessChanged(const Versions& versions);
  /// Applies each change atomically, in order, and gives how many it applied. It stops early only at a
  /// compare-and-set that fails. Needs: a buffer that a kernel can update atomically.
  virtual size_t Update(Combiner combiner, std::span<const Change> changes);

  /// Whether this is all of one array and nothing more, so that it can stay on a device between launches.
  virtual bool IsOneArray() const { return false; }
  /// For such an array, a hash of its identity.
  virtual int32_t IdentityHash() const { return 0; }
  /// Buffers that share any data have keys in common, which spares most comparisons. Native memory has its
  /// addresses, and the heap has the negative numbers.
  virtual Span Keys() const {
    return IsOneArray() ? Shifted({-1, 0}, -int64_t{IdentityHash() & INT32_MAX}) : Span{INT32_MIN, 0};
  }
  /// Where the elements are, if they lie together and the collector will never move them. Otherwise null.
  virtual std::byte* FixedAddress() { return nullptr; }
  /// For one array or a table of them, a view that outlasts the launch and does not keep them alive.
  virtual std::unique_ptr<HostBuffer> Retain() const { return nullptr; }
  /// Whether this is, or has among its rows, an array behind a result of `Retain`.
  virtual bool Includes(const HostBuffer& /*retained*/) const { return false; }
  /// Whether it has all of those arrays among its rows.
  virtual bool IncludesAll(const HostBuffer& retained) const { return Is(retained); }
  /// For one array or a table of them, the number of a `Resident` block that reaches them all; else 0.
  virtual int64_t ReachingBlock() const { return 0; }
  /// Whether this is exactly the arrays behind a result of `Retain`, in their order.
  virtual bool Is(const HostBuffer& /*retained*/) const { return false; }
  /// For a result of `Retain`, whether the array has been collected, or the arena closed.
  virtual bool IsGone() const { return false; }
  /// Whether it is memory outside Java's heap.
  virtual bool IsNative() const { return false; }
  /// For such memory, what keeps the calling thread from some of it.
  virtual Barred BarredNow() const { return Barred::kNo; }
  /// Itself, unless it takes an array for elements of another size.
  virtual const HostBuffer& Underlying() const { return *this; }

 private:
  size_t element_bytes_;
  int64_t length_;
};

/// Whether to ask for a `FixedAddress` in order to spare this much copying. Finding out what the collector
/// allows takes a while, once in a process, so the answer is no until enough could have been spared.
bool RepaysFixedAddress(size_t bytes);

/// One for each of a program's buffers.
using HostBuffers = std::vector<std::unique_ptr<HostBuffer>>;

/// Searches round the buffers from `next`, and leaves that after the one found. Arrays are mostly looked for
/// in the buffers' order, and each comparison is a call into the JVM.
template <typename Wanted>
std::optional<size_t> FindBuffer(const HostBuffers& buffers, size_t& next, const Wanted& is_wanted) {
  for (size_t left = buffers.size(); left > 0; --left) {
    const size_t tried = next;
    next = tried + 1 < buffers.size() ? tried + 1 : 0;
    if (is_wanted(*buffers[tried])) return tried;
  }
  return std::nullopt;
}

using LeadingInts = std::array<int32_t, SizeElement::kMaxIndex>;
/// The first elements of a buffer of ints, and zeros where it has fewer.
LeadingInts ReadLeadingInts(HostBuffer& buffer);

/// Native memory that someone else owns.
class MemoryView final : public HostBuffer {
 public:
  MemoryView(void* memory, size_t element_bytes, size_t length)
      : HostBuffer(element_bytes, static_cast<int64_t>(length)), memory_(static_cast<std::byte*>(memory)) {}

  void Read(Span span, void* to) override;
  void Write(Span span, const void* from) override;

 private:
  std::byte* memory_;
};

/// A window of another buffer. Both must outlive it.
class WindowView final : public HostBuffer {
 public:
  WindowView(HostBuffer& whole, const Window& window)
      : HostBuffer(whole.BytesOf(1), LengthOf(window)), whole_(whole), window_(window) {}

  void Read(Span span, void* to) override;
  void Write(Span span, const void* from) override;
  void WriteChanges(const Versions& versions) override;
  size_t Update(Combiner combiner, std::span<const Change> changes) override;
  std::byte* FixedAddress() override;

 private:
  /// Calls `copy` with each part of the span that lies together in the whole buffer, and how much further on
  /// it is there.
  template <typename Copy>
  void ForEachPart(Span span, Copy copy) const;

  HostBuffer& whole_;
  const Window& window_;
};

}  // namespace kernlift::runtime
