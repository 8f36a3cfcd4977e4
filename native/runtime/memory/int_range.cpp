#include "native/runtime/memory/int_range.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <mutex>
#include <vector>

#include "native/runtime/base/workers.h"

namespace kernlift::runtime {
namespace {

int32_t IntAt(const std::byte* ints, int64_t index) {
  int32_t value = 0;
  std::memcpy(&value, ints + sizeof value * index, sizeof value);
  return value;
}

// Compilers turn a fixed number of independent lanes into vectors.
IntRange ScanPiece(const std::byte* ints, Span piece) {
  constexpr int kLanes = 16;
  std::array<int32_t, kLanes> least{};
  std::array<int32_t, kLanes> greatest{};
  for (; LengthOf(piece) >= kLanes; piece.begin += kLanes) {
    for (int lane = 0; lane < kLanes; ++lane) {
      least[lane] = std::min(least[lane], IntAt(ints, piece.begin + lane));
      greatest[lane] = std::max(greatest[lane], IntAt(ints, piece.begin + lane));
    }
  }
  IntRange range{std::ranges::min(least), std::ranges::max(greatest)};
  for (int64_t i = piece.begin; i < piece.end; ++i) range = range.With({IntAt(ints, i), IntAt(ints, i)});
  return range;
}

}  // namespace

IntRange ScanInts(const std::byte* ints, int64_t count) {
  IntRange range;
  std::mutex mutex;
  ForEachPiece({0, count}, sizeof(int32_t), [&](Span piece) {
    const IntRange own = ScanPiece(ints, piece);
    const std::lock_guard lock(mutex);
    range = range.With(own);
  });
  return range;
}

IntRange ScanInts(HostBuffer& buffer) {
  constexpr int64_t kAtOnce = 1 << 20;
  std::vector<std::byte> part(buffer.BytesOf(std::min(buffer.length(), kAtOnce)));
  IntRange range;
  for (int64_t begin = 0; begin < buffer.length(); begin += kAtOnce) {
    const Span span{begin, std::min(begin + kAtOnce, buffer.length())};
    buffer.Read(span, part.data());
    range = range.With(ScanInts(part.data(), LengthOf(span)));
  }
  return range;
}

}  // namespace kernlift::runtime
