#include "native/runtime/fingerprint.h"

#include <algorithm>
#include <functional>
#include <memory>
#include <string_view>

#include "native/runtime/workers.h"

namespace kernlift::runtime {
namespace {

/// So many blocks are read at once: enough for the workers to share, and few enough to stay in a cache.
constexpr int64_t kBlocksAtOnce = 128;

/// A block is one of `ForEachPiece`'s pieces.
int64_t BlockLength(const HostBuffer& array) { return static_cast<int64_t>(kPieceBytes / array.BytesOf(1)); }

/// Gives the hash of each block that meets the span.
std::vector<size_t> HashBlocks(HostBuffer& array, Span span) {
  if (span.empty()) return {};
  const int64_t block = BlockLength(array);
  const Span blocks{span.begin / block, (span.end - 1) / block + 1};
  const Span all = Meet({blocks.begin * block, blocks.end * block}, {0, array.length()});
  std::vector<size_t> hashes(static_cast<size_t>(LengthOf(blocks)));
  const int64_t most = std::min(LengthOf(all), kBlocksAtOnce * block);
  // NOLINTNEXTLINE(modernize-avoid-c-arrays): a vector would clear it first.
  const auto bytes = std::make_unique_for_overwrite<char[]>(array.BytesOf(most));
  for (int64_t begin = all.begin; begin < all.end; begin += most) {
    const Span chunk = Meet(all, {begin, begin + most});
    array.Read(chunk, bytes.get());
    ForEachPiece(chunk, array.BytesOf(1), [&](Span piece) {
      hashes[static_cast<size_t>(piece.begin / block - blocks.begin)] = std::hash<std::string_view>()(
          {bytes.get() + array.BytesOf(piece.begin - begin), array.BytesOf(LengthOf(piece))});
    });
  }
  return hashes;
}

}  // namespace

void Fingerprint::Take(HostBuffer& array, Span span) {
  hashes_.resize(static_cast<size_t>(array.length() / BlockLength(array) + 1));
  std::ranges::copy(HashBlocks(array, span), hashes_.begin() + span.begin / BlockLength(array));
}

std::vector<Span> Fingerprint::FindChanges(HostBuffer& array, Span span) const {
  const int64_t length = BlockLength(array);
  std::vector<Span> changed;
  int64_t block = span.begin / length;
  for (const size_t hash : HashBlocks(array, span)) {
    if (hash != hashes_.at(static_cast<size_t>(block)))
      changed.push_back(Meet({block * length, (block + 1) * length}, {0, array.length()}));
    ++block;
  }
  return changed;
}

}  // namespace kernlift::runtime
