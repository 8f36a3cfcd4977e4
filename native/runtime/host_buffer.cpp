#include "native/runtime/host_buffer.h"

#include <algorithm>
#include <cstring>

namespace kernlift::runtime {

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
    const Span met{std::max(span.begin, start), std::min(span.end, start + LengthOf(part))};
    const int64_t shift = part.begin - start;
    if (!met.empty()) copy(Span{met.begin + shift, met.end + shift}, BytesOf(met.begin - span.begin));
    start += LengthOf(part);
  }
}

void WindowView::Read(Span span, void* to) {
  ForEachPart(span, [&](Span part, size_t done) { whole_.Read(part, static_cast<std::byte*>(to) + done); });
}

void WindowView::Write(Span span, const void* from) {
  ForEachPart(
      span, [&](Span part, size_t done) { whole_.Write(part, static_cast<const std::byte*>(from) + done); });
}

std::optional<ArrayPart> WindowView::Locate(Span span) {
  std::optional<ArrayPart> found;
  ForEachPart(span, [&](Span part, size_t /*done*/) {
    if (LengthOf(part) == LengthOf(span)) found = whole_.Locate(part);
  });
  return found;
}

LeadingInts ReadLeadingInts(HostBuffer& buffer) {
  LeadingInts ints{};
  const Span span{0, std::min<int64_t>(buffer.length(), std::ssize(ints))};
  if (!span.empty()) buffer.Read(span, ints.data());
  return ints;
}

}  // namespace kernlift::runtime
