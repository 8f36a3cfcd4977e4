#include "native/runtime/base/streaming_copy.h"

#include <algorithm>
#include <cstdint>
#include <cstring>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "native/runtime/base/workers.h"

namespace kernlift::runtime {
namespace {

void StreamPiece(std::byte* to, const std::byte* from, size_t bytes) {
  size_t done = 0;
#ifdef __SSE2__
  constexpr size_t kLine = 64;
  constexpr size_t kAhead = 2048;
  done = std::min<size_t>(bytes, -reinterpret_cast<uintptr_t>(to) % kLine);
  std::memcpy(to, from, done);
  for (; done + kLine <= bytes; done += kLine) {
    __builtin_prefetch(from + std::min(done + kAhead, bytes), 0, 2);
    for (size_t at = done; at < done + kLine; at += sizeof(__m128i))
      _mm_stream_si128(reinterpret_cast<__m128i*>(to + at),
                       _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + at)));
  }
  _mm_sfence();
#endif
  std::memcpy(to + done, from + done, bytes - done);
}

}  // namespace

bool IsWorthStreaming(size_t bytes) {
  constexpr size_t kFewestBytes = size_t{2} << 20;
  return bytes >= kFewestBytes && IsWorthSharing(bytes);
}

void StreamingCopy(void* to, const void* from, size_t bytes) {
  ForEachPiece({0, static_cast<int64_t>(bytes)}, 1, [=](Span piece) {
    StreamPiece(static_cast<std::byte*>(to) + piece.begin, static_cast<const std::byte*>(from) + piece.begin,
                static_cast<size_t>(LengthOf(piece)));
  });
}

}  // namespace kernlift::runtime
