#include "native/runtime/memory/host_buffer.h"

#include <algorithm>
#include <atomic>
#include <cstring>

#include "translator/support/invariant.h"

namespace kernlift::runtime {

void HostBuffer::WriteChanges(const Versions& versions) {
  for (Span run = NextChangedRun(versions, versions.span.begin); !run.empty();
       run = NextChangedRun(versions, run.end))
    Write(run, versions.Part(run).results);
}

void HostBuffer::WriteChangesUnlessChanged(const Versions& /*versions*/) { KL_UNREACHABLE(); }

size_t HostBuffer::Update(Combiner /*combiner*/, std::span<const Change> /*changes*/) { KL_UNREACHABLE(); }

void MemoryView::Read(Span span, void* to) {
  std::memcpy(to, memory_ + BytesOf(span.begin), BytesOf(LengthOf(span)));
}

void MemoryView::Write(Span span, const void* from) {
  std::memcpy(memory_ + BytesOf(span.begin), from, BytesOf(LengthOf(span)));
}

template <typename Copy>
void WindowView::ForEachPart(Span span, Copy copy) const {
  int64_t start = 0;
  for (const Span part : window_) {
    const Span met = Meet(span, {start, start + LengthOf(part)});
    if (!met.empty()) copy(met, part.begin - start);
    start += LengthOf(part);
  }
}

void WindowView::Read(Span span, void* to) {
  ForEachPart(span, [&](Span part, int64_t shift) {
    whole_.Read(Shifted(part, shift), static_cast<std::byte*>(to) + BytesOf(part.begin - span.begin));
  });
}

void WindowView::Write(Span span, const void* from) {
  ForEachPart(span, [&](Span part, int64_t shift) {
    whole_.Write(Shifted(part, shift),
                 static_cast<const std::byte*>(from) + BytesOf(part.begin - span.begin));
  });
}

void WindowView::WriteChanges(const Versions& versions) {
  ForEachPart(versions.span,
              [&](Span part, int64_t shift) { whole_.WriteChanges(versions.Part(part).ShiftedBy(shift)); });
}

size_t WindowView::Update(Combiner combiner, std::span<const Change> changes) {
  std::vector<Change> shifted(changes.begin(), changes.end());
  for (Change& change : shifted) {
    ForEachPart({change.index, change.index + 1},
                [&](Span /*part*/, int64_t shift) { change.index += shift; });
  }
  return whole_.Update(combiner, shifted);
}

std::byte* WindowView::FixedAddress() {
  std::byte* whole = window_.size() == 1 ? whole_.FixedAddress() : nullptr;
  return whole != nullptr ? whole + BytesOf(window_.front().begin) : nullptr;
}

bool RepaysFixedAddress(size_t bytes) {
  constexpr uint64_t kBytesToRepayAsking = uint64_t{64} << 20;
  static std::atomic<uint64_t> wanted_bytes{0};
  return (wanted_bytes += bytes) >= kBytesToRepayAsking;
}

LeadingInts ReadLeadingInts(HostBuffer& buffer) {
  LeadingInts ints{};
  const Span span{0, std::min<int64_t>(buffer.length(), std::ssize(ints))};
  if (!span.empty()) buffer.Read(span, ints.data());
  return ints;
}

}  // namespace kernlift::runtime
