#include "native/runtime/memory/fingerprint.h"

#include <algorithm>
#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <utility>

#include "native/runtime/base/workers.h"

namespace kernlift::runtime {
namespace {

/// So many blocks are read at once: enough for the workers to share, and few enough to stay in a cache.
constexpr int64_t kBlocksAtOnce = 128;

/// A block is one of `ForEachPiece`'s pieces.
int64_t BlockLength(const HostBuffer& array) { return static_cast<int64_t>(kPieceBytes / array.BytesOf(1)); }

Span BlockAt(const HostBuffer& array, int64_t block) {
  return Meet({block * BlockLength(array), (block + 1) * BlockLength(array)}, {0, array.length()});
}

size_t HashOf(std::span<const std::byte> bytes) {
  return std::hash<std::string_view>()({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

std::vector<std::byte> Contents(HostBuffer& array, Span span) {
  std::vector<std::byte> bytes(array.BytesOf(LengthOf(span)));
  array.Read(span, bytes.data());
  return bytes;
}

/// Gives the hash of the span's part in each block that it meets.
std::vector<size_t> HashParts(HostBuffer& array, Span span) {
  if (span.empty()) return {};
  const int64_t block = BlockLength(array);
  const Span blocks{span.begin / block, (span.end - 1) / block + 1};
  std::vector<size_t> hashes(static_cast<size_t>(LengthOf(blocks)));
  const auto hash = [&](Span chunk, const std::byte* elements) {
    ForEachPiece(chunk, array.BytesOf(1), [&](Span piece) {
      hashes[static_cast<size_t>(piece.begin / block - blocks.begin)] =
          HashOf({elements + array.BytesOf(piece.begin - chunk.begin), array.BytesOf(LengthOf(piece))});
    });
  };
  const size_t size = array.BytesOf(LengthOf(span));
  if (const std::byte* fixed =
          IsWorthSharing(size) && RepaysFixedAddress(size) ? array.FixedAddress() : nullptr) {
    hash(span, fixed + array.BytesOf(span.begin));
    return hashes;
  }
  const int64_t most = kBlocksAtOnce * block;
  // NOLINTNEXTLINE(modernize-avoid-c-arrays): a vector would clear it first.
  const auto bytes = std::make_unique_for_overwrite<std::byte[]>(std::min(size, array.BytesOf(most)));
  for (int64_t begin = blocks.begin * block; begin < span.end; begin += most) {
    const Span chunk = Meet(span, {begin, begin + most});
    array.Read(chunk, bytes.get());
    hash(chunk, bytes.get());
  }
  return hashes;
}

/// Gives the hash of each block that meets the span.
std::vector<size_t> HashBlocks(HostBuffer& array, Span span) {
  if (span.empty()) return {};
  const int64_t block = BlockLength(array);
  return HashParts(array, Hull(BlockAt(array, span.begin / block), BlockAt(array, (span.end - 1) / block)));
}

}  // namespace

size_t HashOfSpan(HostBuffer& array, Span span) {
  const std::vector<size_t> hashes = HashParts(array, span);
  return HashOf(std::as_bytes(std::span(hashes)));
}

void Fingerprint::Take(HostBuffer& array, Span span) {
  hashes_.resize(static_cast<size_t>(array.length() / BlockLength(array) + 1));
  std::ranges::copy(HashBlocks(array, span), hashes_.begin() + span.begin / BlockLength(array));
  for (auto& [block, recorded] : in_focus_) {
    const Span part = Meet(span, BlockAt(array, block));
    if (part.empty()) continue;
    array.Read(part, &recorded[array.BytesOf(part.begin % BlockLength(array))]);
    hashes_.at(static_cast<size_t>(block)) = HashOf(recorded);
  }
}

void Fingerprint::Focus(HostBuffer& array, Span one, Span other) {
  std::map<int64_t, std::vector<std::byte>> earlier = std::exchange(in_focus_, {});
  for (const int64_t edge : {one.begin, one.end, other.begin, other.end}) {
    const int64_t block = edge / BlockLength(array);
    if (edge % BlockLength(array) == 0 || edge == array.length() || in_focus_.contains(block)) continue;
    if (in_focus_.insert(earlier.extract(block)).inserted) continue;
    std::vector<std::byte> contents = Contents(array, BlockAt(array, block));
    if (HashOf(contents) == hashes_.at(static_cast<size_t>(block))) in_focus_[block] = std::move(contents);
  }
}

std::vector<Span> Fingerprint::FindChanges(HostBuffer& array, Span span) const {
  std::vector<Span> changed;
  int64_t next = span.begin / BlockLength(array);
  for (const size_t hash : HashBlocks(array, span)) {
    const int64_t block = next++;
    if (hash == hashes_.at(static_cast<size_t>(block))) continue;
    const Span whole = BlockAt(array, block);
    if (!in_focus_.contains(block)) {
      changed.push_back(whole);
      continue;
    }
    const std::vector<std::byte> current = Contents(array, whole);
    const Versions part =
        Versions{whole, array.BytesOf(1), in_focus_.at(block).data(), current.data()}.Part(Meet(whole, span));
    for (Span run = NextChangedRun(part, part.span.begin); !run.empty(); run = NextChangedRun(part, run.end))
      changed.push_back(run);
  }
  return changed;
}

}  // namespace kernlift::runtime
