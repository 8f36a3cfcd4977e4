#include "native/runtime/resident/twin.h"

#include <atomic>
#include <cstring>
#include <vector>

#include "native/runtime/base/workers.h"

namespace kernlift::runtime {

void Twin::Read(Span span, void* to) {
  array_.Read(span, to);
  ParallelCopy(At(span.begin), to, BytesOf(LengthOf(span)));
}

void Twin::Write(Span span, const void* from) {
  const Versions versions{span, BytesOf(1), At(span.begin), static_cast<const std::byte*>(from)};
  const auto write_whole = [&](Span part) {
    if (!part.empty()) array_.Write(part, versions.Part(part).results);
  };
  int64_t next = span.begin;
  for (const Span unsure : filled.GapsIn(span)) {
    write_whole({std::exchange(next, unsure.end), unsure.begin});
    array_.WriteChanges(versions.Part(unsure));
  }
  write_whole({next, span.end});
  ParallelCopy(At(span.begin), from, BytesOf(LengthOf(span)));
}

bool Twin::DiffersFromArray(Span span) const {
  // Enough for the workers to share, and little enough to stay in a cache.
  const auto most = static_cast<int64_t>(128 * kPieceBytes / BytesOf(1));
  std::vector<std::byte> current(BytesOf(std::min(most, LengthOf(span))));
  std::atomic<bool> differs = false;
  for (; !span.empty() && !differs; span.begin += most) {
    const Span chunk = Meet(span, {span.begin, span.begin + most});
    array_.Read(chunk, current.data());
    ForEachPiece(chunk, BytesOf(1), [&](Span piece) {
      const std::byte* elements = &current[BytesOf(piece.begin - chunk.begin)];
      if (std::memcmp(elements, At(piece.begin), BytesOf(LengthOf(piece))) != 0) differs = true;
    });
  }
  return differs;
}

}  // namespace kernlift::runtime
