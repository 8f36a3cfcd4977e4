#include "translator/schedule/tiles.h"

#include <algorithm>
#include <bit>

namespace kernlift::schedule {
namespace {

using Pair = std::array<uint32_t, 2>;

constexpr std::array kGroups{Pair{16, 16}, Pair{64, 4}, Pair{8, 8}};
constexpr std::array kRegisters{Pair{8, 8}, Pair{8, 4}, Pair{4, 4}, Pair{2, 2}, Pair{1, 1}};
constexpr std::array kLineGroups{Pair{128, 1}, Pair{32, 1}};
constexpr std::array<Pair, 1> kWideLineGroups{Pair{256, 1}};
constexpr std::array kLineRegisters{Pair{2, 1}, Pair{1, 1}};

// A GPU's work item can have about 128 registers before too few groups fit on a compute unit.
constexpr uint32_t kMaxItemWords = 64;
constexpr uint32_t kMaxHeldWords = 80;
constexpr uint32_t kMaxFetchedWords = 36;
constexpr uint64_t kMaxLocalBytes = 24 << 10;
// The instructions that a tile's copies of the kernel, and an unrolled loop, may come to.
constexpr uint32_t kMaxCode = 8192;
constexpr uint32_t kMaxUnrolled = 1024;
// What fits a core's second-level cache beside the data passing through.
constexpr uint64_t kMaxPanelBytes = 256 << 10;

int64_t Ceiling(int64_t value, int64_t divisor) { return (value + divisor - 1) / divisor; }

int64_t Blocks(const Demand& demand, const Pair& cover) {
  return Ceiling(demand.extents[0], cover[0]) * Ceiling(demand.extents[1], cover[1]) * demand.layers;
}

// The words of operands that one iteration needs for so many items along each axis.
uint32_t OperandWords(const Demand& demand, const Pair& items) {
  return demand.operand_words[0] * items[0] + demand.operand_words[1] * items[1] + demand.operand_words[2];
}

std::optional<Tile> Complete(const Pair& group, const Pair& registers, const Demand& demand,
                             const DeviceLimits& device) {
  Tile tile{group, registers, {group[0] * registers[0], group[1] * registers[1]}};
  tile.is_shared = true;
  const uint32_t items = registers[0] * registers[1];
  const uint32_t held = items * demand.item_words;
  if (held > kMaxItemWords || (items > 1 && items * demand.kernel_operations > kMaxCode)) return std::nullopt;
  const uint32_t padded_words = OperandWords(demand, {tile.cover[0] + 4, tile.cover[1] + 4});
  for (tile.depth = group[1] == 1 ? 128 : 64; tile.depth >= 4; tile.depth /= 2) {
    const auto fetched =
        Ceiling(int64_t{OperandWords(demand, tile.cover)} * tile.depth, int64_t{group[0]} * group[1]);
    if (fetched > std::min(kMaxFetchedWords, kMaxHeldWords - held)) continue;
    if (uint64_t{4} * padded_words * tile.depth >= std::min(kMaxLocalBytes, device.local_memory_bytes))
      continue;
    const uint32_t unroll = std::bit_floor(kMaxUnrolled / (items * demand.step_operations));
    tile.unroll = static_cast<uint16_t>(std::clamp(unroll, 1U, std::min(tile.depth, 16U)));
    return tile;
  }
  return std::nullopt;
}

// In issue slots for one iteration, on the compute unit that gets the most groups.
double Cost(const Tile& tile, const Demand& demand, const DeviceLimits& device) {
  constexpr double kSaturatingItems = 256;
  constexpr double kStagingSlots = 8;
  const double members = 1.0 * tile.group[0] * tile.group[1];
  // Reading local memory is slower than arithmetic, unless four words come at once.
  const double read_slots = tile.registers[0] >= 4 ? 1 : 3;
  const double each = 1.0 * tile.registers[0] * tile.registers[1] * demand.step_operations +
                      read_slots * OperandWords(demand, tile.registers) +
                      kStagingSlots * OperandWords(demand, tile.cover) / members;
  const auto groups = static_cast<double>(Ceiling(Blocks(demand, tile.cover), device.compute_units));
  return each * std::max(groups * members, kSaturatingItems);
}

}  // namespace

std::optional<Tile> ChooseSharedTile(const Demand& demand, const LaunchFacts& facts,
                                     const DeviceLimits& device) {
  std::optional<Tile> best;
  const auto consider = [&](const auto& groups, const auto& register_tiles) {
    for (const Pair& group : groups) {
      if (!FitsDevice({group[0], group[1], 1}, facts, device)) continue;
      for (const Pair& registers : register_tiles) {
        const std::optional<Tile> tile = Complete(group, registers, demand, device);
        if (tile && (!best || Cost(*tile, demand, device) < Cost(*best, demand, device))) best = tile;
      }
    }
  };
  // Where all items read the same, as in an all-pairs loop, a larger group stages it fewer times.
  if (demand.extents[1] == 1 && demand.operand_words[0] == 0) consider(kWideLineGroups, kLineRegisters);
  demand.extents[1] > 1 ? consider(kGroups, kRegisters) : consider(kLineGroups, kLineRegisters);
  return best;
}

uint32_t ChooseLanes(uint32_t widest_words, const DeviceLimits& device) {
  return std::clamp(std::bit_floor(2 * device.vector_bytes / (4 * widest_words)), 4U, 16U);
}

std::optional<Tile> ChoosePrivateTile(const Demand& demand, const DeviceLimits& device) {
  // Half of the sixteen registers that most vector units have.
  constexpr uint32_t kItemRegisters = 8;
  const uint32_t lanes = ChooseLanes(demand.widest_words, device);
  const uint32_t row_bytes = 4 * lanes * std::max(demand.item_words, 1U);
  const bool has_rows = demand.extents[1] > 1;
  const uint32_t rows =
      has_rows ? std::clamp(std::bit_floor(kItemRegisters * device.vector_bytes / row_bytes), 1U, 8U) : 1;
  Tile tile{.registers = {lanes, rows}, .cover = {64, has_rows ? 128U : 1U}, .depth = 128};
  const auto bytes = [&] {
    return uint64_t{4} * tile.depth * OperandWords(demand, tile.cover) +
           uint64_t{4} * demand.item_words * tile.cover[0] * tile.cover[1];
  };
  while (bytes() > kMaxPanelBytes) {
    if (tile.depth == 16) return std::nullopt;
    tile.depth /= 2;
    tile.cover[1] = std::max(tile.cover[1] / 2, rows);
  }
  return tile;
}

std::array<uint32_t, 2> ChooseCover(const Tile& tile, const Demand& demand, const DeviceLimits& device) {
  Pair cover = tile.cover;
  while (Blocks(demand, cover) < int64_t{4} * device.compute_units && cover != tile.registers) {
    const bool rows_shrink =
        cover[1] > tile.registers[1] && (cover[1] >= cover[0] || cover[0] == tile.registers[0]);
    cover.at(rows_shrink ? 1 : 0) /= 2;
  }
  return cover;
}

}  // namespace kernlift::schedule
