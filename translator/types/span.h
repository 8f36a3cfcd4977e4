#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace kernlift {

/// Elements `begin` up to but not including `end`.
struct Span {
  int64_t begin = 0;
  int64_t end = 0;

  bool empty() const { return begin >= end; }
  bool operator==(const Span&) const = default;
};

inline int64_t LengthOf(Span span) { return span.empty() ? 0 : span.end - span.begin; }

inline bool Covers(Span outer, Span inner) {
  return inner.empty() || (outer.begin <= inner.begin && inner.end <= outer.end);
}

/// The smallest span that covers both.
inline Span Hull(Span one, Span other) {
  if (one.empty()) return other;
  if (other.empty()) return one;
  return {std::min(one.begin, other.begin), std::max(one.end, other.end)};
}

/// The elements that are in both. There may be none.
inline Span Meet(Span one, Span other) {
  return {std::max(one.begin, other.begin), std::min(one.end, other.end)};
}

inline Span Shifted(Span span, int64_t by) { return {span.begin + by, span.end + by}; }

/// The parts of a host's buffer that a device's buffer holds, in ascending order and end to end.
using Window = std::vector<Span>;

inline int64_t LengthOf(const Window& window) {
  int64_t length = 0;
  for (const Span span : window) length += LengthOf(span);
  return length;
}

}  // namespace kernlift
