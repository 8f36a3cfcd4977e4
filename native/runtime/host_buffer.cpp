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

Span Hull(Span one, Span other) {
  if (one.empty()) return other;
  if (other.empty()) return one;
  return {std::min(one.begin, other.begin), std::max(one.end, other.end)};
}

}  // namespace kernlift::runtime
