#include "native/runtime/memory/fingerprint.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <memory>
#include <span>

#include "native/runtime/base/workers.h"
#include "translator/types/span_set.h"

namespace kernlift::runtime {
namespace {

constexpr size_t kBlockBytes = 4096;
/// An array of at most so many blocks has them all in focus.
constexpr size_t kFewBlocks = 16;
/// So much is read at once: enough for the workers to share, and little enough to stay in a cache.
constexpr size_t kBytesAtOnce = 128 * kPieceBytes;
constexpr std::array<std::byte, kBlockBytes> kZeros{};

static_assert(kPieceBytes % kBlockBytes == 0);

int64_t BlockLength(const HostBuffer& array) { return static_cast<int64_t>(kBlockBytes / array.BytesOf(1)); }

Span BlockAt(const HostBuffer& array, int64_t block) {
  return Meet({block * BlockLength(array), (block + 1) * BlockLength(array)}, {0, array.length()});
}

/// The numbers of the blocks that meet the span.
Span BlocksOf(const HostBuffer& array, Span span) {
  return span.empty() ? Span{}
                      : Span{span.begin / BlockLength(array), (span.end - 1) / BlockLength(array) + 1};
}

bool IsSmall(const HostBuffer& array) { return array.BytesOf(array.length()) <= kFewBlocks * kBlockBytes; }

uint64_t Mix(uint64_t hash, uint64_t word) {
  return std::rotl(hash + word * 0xc2b2ae3d27d4eb4fU, 31) * 0x9e3779b185ebca87U;
}

/// It takes four words at a time, which a processor can multiply side by side.
uint64_t HashOf(std::span<const std::byte> bytes) {
  std::array<uint64_t, 4> lanes{1, 2, 3, 4};
  const auto add = [&](size_t count) {
    std::array<uint64_t, 4> words{};
    std::memcpy(words.data(), bytes.data(), count);
    lanes = {Mix(lanes[0], words[0]), Mix(lanes[1], words[1]), Mix(lanes[2], words[2]),
             Mix(lanes[3], words[3])};
    bytes = bytes.subspan(count);
  };
  while (bytes.size() >= sizeof lanes) add(sizeof lanes);
  if (!bytes.empty()) add(bytes.size());
  return Mix(Mix(Mix(lanes[0], lanes[1]), lanes[2]), lanes[3]);
}

/// Gives the hash of each block that meets the span.
std::vector<uint64_t> HashBlocks(HostBuffer& array, Span span) {
  const Span blocks = BlocksOf(array, span);
  if (blocks.empty()) return {};
  const Span all = Hull(BlockAt(array, blocks.begin), BlockAt(array, blocks.end - 1));
  std::vector<uint64_t> hashes(static_cast<size_t>(LengthOf(blocks)));
  const auto hash = [&](Span chunk, const std::byte* elements) {
    ForEachPiece(chunk, array.BytesOf(1), [&](Span piece) {
      for (Span left = BlocksOf(array, piece); !left.empty(); ++left.begin) {
        const Span block = BlockAt(array, left.begin);
        hashes[static_cast<size_t>(left.begin - blocks.begin)] =
            HashOf({elements + array.BytesOf(block.begin - chunk.begin), array.BytesOf(LengthOf(block))});
      }
    });
  };
  const size_t size = array.BytesOf(LengthOf(all));
  if (const std::byte* fixed =
          IsWorthSharing(size) && RepaysFixedAddress(size) ? array.FixedAddress() : nullptr) {
    hash(all, fixed + array.BytesOf(all.begin));
    return hashes;
  }
  const auto most = static_cast<int64_t>(kBytesAtOnce / array.BytesOf(1));
  // NOLINTNEXTLINE(modernize-avoid-c-arrays): a vector would clear it first.
  const auto bytes = std::make_unique_for_overwrite<std::byte[]>(std::min(size, kBytesAtOnce));
  for (int64_t begin = all.begin; begin < all.end; begin += most) {
    const Span chunk = Meet(all, {begin, begin + most});
    array.Read(chunk, bytes.get());
    hash(chunk, bytes.get());
  }
  return hashes;
}

}  // namespace

void Fingerprint::Take(HostBuffer& array, Span span) {
  const Span blocks = BlocksOf(array, span);
  hashes_.resize(static_cast<size_t>(BlocksOf(array, {0, array.length()}).end));
  if (IsSmall(array)) {
    for (int64_t block = blocks.begin; block < blocks.end; ++block)
      in_focus_[block].resize(array.BytesOf(LengthOf(BlockAt(array, block))));
  } else {
    std::ranges::copy(HashBlocks(array, span), hashes_.begin() + static_cast<ptrdiff_t>(blocks.begin));
  }
  for (auto next = in_focus_.lower_bound(blocks.begin); next != in_focus_.lower_bound(blocks.end); ++next) {
    auto& [block, recorded] = *next;
    const Span part = Meet(span, BlockAt(array, block));
    array.Read(part, &recorded[array.BytesOf(part.begin % BlockLength(array))]);
    hashes_.at(static_cast<size_t>(block)) = HashOf(recorded);
  }
}

void Fingerprint::Focus(HostBuffer& array, Span span, const std::function<bool(Span)>& is_needed) {
  for (const int64_t edge : {span.begin, span.end}) {
    if (edge == 0 || edge == array.length() || edge % BlockLength(array) == 0) continue;
    const int64_t block = edge / BlockLength(array);
    if (in_focus_.contains(block) || !is_needed(BlockAt(array, block))) continue;
    std::vector<std::byte> contents(array.BytesOf(LengthOf(BlockAt(array, block))));
    array.Read(BlockAt(array, block), contents.data());
    if (HashOf(contents) == hashes_.at(static_cast<size_t>(block))) in_focus_[block] = std::move(contents);
  }
}

void Fingerprint::Narrow(const HostBuffer& array, const std::function<bool(Span)>& is_needed) {
  if (in_focus_.size() <= 2 * needed_ + kFewBlocks) return;
  std::erase_if(in_focus_, [&](const auto& entry) { return !is_needed(BlockAt(array, entry.first)); });
  needed_ = in_focus_.size();
}

std::vector<Span> Fingerprint::FindChanges(HostBuffer& array, Span span) const {
  std::vector<Span> changed;
  int64_t next = BlocksOf(array, span).begin;
  for (const uint64_t hash : HashBlocks(array, span)) {
    const int64_t block = next++;
    if (hash == hashes_.at(static_cast<size_t>(block))) continue;
    const Span whole = BlockAt(array, block);
    for (const Span run : ChangesIn(array, Meet(whole, span)).value_or(std::vector{whole}))
      changed.push_back(run);
  }
  return changed;
}

bool Fingerprint::SampleHasChanged(HostBuffer& array, Span span) {
  const Span blocks = BlocksOf(array, span);
  const int64_t count = LengthOf(blocks);
  const auto has_changed = [&](int64_t number) {
    const Span whole = BlockAt(array, blocks.begin + number % count);
    const std::optional<std::vector<Span>> runs = ChangesIn(array, Meet(whole, span));
    return runs ? !runs->empty() : Covers(span, whole);
  };
  // Steps of the golden ratio spread any number of samples evenly.
  const uint32_t fraction = samples_++ * 0x9e3779b9U;
  const int64_t first = count * fraction >> 32;
  return (count > 0 && has_changed(first)) || (count > 1 && has_changed(first + count / 2));
}

bool Fingerprint::StoreWhereUnchanged(HostBuffer& array, Span span, const std::byte* contents) const {
  bool is_complete = true;
  for (Span left = BlocksOf(array, span); !left.empty(); ++left.begin) {
    const Span part = Meet(span, BlockAt(array, left.begin));
    // It is read before the comparison, so that no store can come between the two unnoticed.
    std::vector<std::byte> before(array.BytesOf(LengthOf(part)));
    array.Read(part, before.data());
    const std::optional<std::vector<Span>> runs = ChangesIn(array, part);
    is_complete &= runs.has_value();
    SpanSet changed;
    for (const Span run : runs.value_or(std::vector{part})) changed.Add(run);
    const Versions versions{part, array.BytesOf(1), before.data(), contents + array.BytesOf(part.begin)};
    for (const Span gap : changed.GapsIn(part)) array.WriteChangesUnlessChanged(versions.Part(gap));
  }
  return is_complete;
}

std::optional<std::vector<Span>> Fingerprint::ChangesIn(HostBuffer& array, Span part) const {
  const int64_t block = part.begin / BlockLength(array);
  const Span whole = BlockAt(array, block);
  const size_t size = array.BytesOf(LengthOf(whole));
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): it is read into at once.
  std::array<std::byte, kBlockBytes> current;
  array.Read(whole, current.data());
  std::vector<Span> runs;
  const auto copy = in_focus_.find(block);
  if (copy == in_focus_.end()) {
    const uint64_t recorded = hashes_.at(static_cast<size_t>(block));
    if (HashOf({current.data(), size}) == recorded) return runs;
    if (HashOf({kZeros.data(), size}) != recorded) return std::nullopt;
  }
  const std::byte* old = copy == in_focus_.end() ? kZeros.data() : copy->second.data();
  const Versions versions = Versions{whole, array.BytesOf(1), old, current.data()}.Part(part);
  for (Span run = NextChangedRun(versions, part.begin); !run.empty(); run = NextChangedRun(versions, run.end))
    runs.push_back(run);
  return runs;
}

}  // namespace kernlift::runtime
