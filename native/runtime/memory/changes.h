#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "translator/types/span.h"

/// Finds what a launch changed, by comparing a buffer's results with its *twin*: a copy of what the device
/// started from. Java's array cannot serve for that, since other threads may have stored to it meanwhile.
namespace kernlift::runtime {

/// The two versions of a span of a buffer. Both pointers are to its first element.
struct Versions {
  size_t OffsetOf(int64_t element) const { return static_cast<size_t>(element - span.begin) * element_bytes; }
  /// Needs: a part of the span.
  Versions Part(Span part) const {
    return {part, element_bytes, twin + OffsetOf(part.begin), results + OffsetOf(part.begin)};
  }
  /// The same elements, counted from another start.
  Versions ShiftedBy(int64_t elements) const {
    return {Shifted(span, elements), element_bytes, twin, results};
  }

  Span span;
  size_t element_bytes = 1;
  const std::byte* twin = nullptr;
  const std::byte* results = nullptr;
};

/// The first run of changed elements from `from` on. It is empty if there is none.
Span NextChangedRun(const Versions& versions, int64_t from);

/// Writes the index of each changed element to `indices`, and gives their number. Needs: room for all.
size_t ListChanged(const Versions& versions, int32_t* indices);

/// A changed element, as Java's `AtomicChanges` reads it.
struct Change {
  int64_t index = 0;
  int64_t before = 0;
  int64_t after = 0;
};

std::vector<Change> ListChanges(const Versions& versions);

}  // namespace kernlift::runtime
