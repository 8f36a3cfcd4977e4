#include "translator/schedule/transforms/tile/runs.h"

#include <algorithm>
#include <bit>
#include <map>
#include <numeric>
#include <tuple>
#include <utility>

namespace kernlift::schedule {
namespace {

constexpr auto kPiece = static_cast<uint32_t>(ir::Memory::kPieceBytes);

class RunFinder {
 public:
  RunFinder(const LaunchAnalysis& launch, const TiledLoop& tiled, const std::vector<int32_t>& words)
      : launch_(launch), tiled_(tiled), words_(words) {}

  // A run is as long as it takes to fill whole pieces of the item's widest row. Neighbouring workers take as
  // many runs as share a line of the cache.
  Runs Find(uint32_t longest) const {
    const std::vector<Strip> strips = FindStrips();
    const auto row = std::ranges::max_element(
        strips, {}, [&](const Strip& strip) { return IsOwnRow(strip) ? BytesOf(strip) : 0; });
    if (row == strips.end() || !IsOwnRow(*row)) return {};
    Runs runs{.length = kPiece / std::gcd(kPiece, BytesOf(*row))};
    if (runs.length > longest || LanesOf(*row, runs.length) == 1) runs.length = 1;
    uint32_t widest = 1;
    for (Strip strip : strips) {
      widest = std::max(widest, BytesOf(strip) * runs.length);
      strip.lanes = LanesOf(strip, runs.length);
      if (strip.lanes > 1) runs.strips.push_back(std::move(strip));
    }
    const auto line = static_cast<uint32_t>(launch_.target.costs.unit.line_bytes);
    runs.abreast = std::bit_floor(std::max(line / widest, 1U));
    return runs;
  }

 private:
  int64_t ValueOf(uint32_t factor) const {
    return factor <= Affine::Factor::kOne ? factor : int64_t{words_[factor]};
  }
  const Operand& FirstOf(const Strip& strip) const { return tiled_.operands[strip.operands[0]]; }
  bool IsOwnRow(const Strip& strip) const {
    return FirstOf(strip).VariesAlong(0) && FirstOf(strip).runs_along_loop;
  }
  ir::MemoryId MemoryOf(const Operand& operand) const {
    return launch_.survey.kernel().definitions[operand.load].instruction->As<ir::MemoryId>();
  }
  uint32_t ElementBytes(const Strip& strip) const {
    return SizeOf(launch_.survey.module.memories[MemoryOf(FirstOf(strip))].element);
  }
  uint32_t BytesOf(const Strip& strip) const { return ElementBytes(strip) * strip.operands.size(); }

  // The coefficients of the pass and the axes.
  std::vector<int64_t> SlopesOf(const Affine& index) const {
    std::vector<int64_t> slopes{ValueOf(index.pass)};
    for (const uint32_t factor : index.axes) slopes.push_back(ValueOf(factor));
    return slopes;
  }

  std::vector<Strip> FindStrips() const {
    // The operands of a memory that move together, by their bases.
    std::map<std::tuple<ir::MemoryId, int64_t, std::vector<int64_t>>, std::map<int64_t, uint32_t>> families;
    for (uint32_t i = 0; i < tiled_.operands.size(); ++i) {
      const Affine& index = tiled_.operands[i].index;
      families[{MemoryOf(tiled_.operands[i]), ValueOf(index.counter), SlopesOf(index)}].emplace(
          ValueOf(index.base), i);
    }
    std::vector<Strip> strips;
    for (const auto& [family, members] : families) {
      Strip strip;
      for (const auto& [base, operand] : members) {
        if (!members.contains(base - 1)) strip = {};
        strip.operands.push_back(operand);
        if (std::ssize(strip.operands) == std::get<1>(family)) strips.push_back(std::exchange(strip, {}));
      }
    }
    // Their order is part of the schedule, and must not follow the sizes.
    std::ranges::sort(strips, {}, &Strip::operands);
    return strips;
  }

  // Every vector must be aligned, and lie wholly inside the array or wholly outside.
  uint32_t LanesOf(const Strip& strip, uint32_t length) const {
    if (!launch_.target.AlignsBuffers() || (tiled_.iterations && !tiled_.iterations->begins_at_zero))
      return 1;
    const Operand& first = FirstOf(strip);
    const int64_t elements = words_[word::Length(Index(MemoryOf(first)))];
    int64_t lanes = std::gcd(length * std::ssize(strip.operands), kPiece / ElementBytes(strip));
    for (const int64_t slope : SlopesOf(first.index)) lanes = std::gcd(lanes, slope);
    lanes = std::gcd(lanes, std::gcd(ValueOf(first.index.base), elements));
    return elements > 0 && lanes * ElementBytes(strip) == kPiece ? static_cast<uint32_t>(lanes) : 1;
  }

  const LaunchAnalysis& launch_;
  const TiledLoop& tiled_;
  const std::vector<int32_t>& words_;
};

}  // namespace

Runs FindRuns(const LaunchAnalysis& launch, const TiledLoop& tiled, const std::vector<int32_t>& words,
              uint32_t longest) {
  return RunFinder(launch, tiled, words).Find(longest);
}

}  // namespace kernlift::schedule
