#include "translator/schedule/transforms/tile/shapes.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "translator/schedule/transforms/tile/reduction_shapes.h"

namespace kernlift::schedule {
namespace {

using Pair = std::array<uint32_t, 2>;

struct TileShape {
  Pair group;
  Pair registers;
  uint32_t teams = 1;
};

// The few that stay near the best of 111 on the problems of `schedule_sweep`. Each one more is another build
// for a kernel that is launched with many sizes.
constexpr auto kShapes = std::to_array<TileShape>({
    // Large problems.
    {{16, 16}, {8, 8}},
    {{16, 16}, {8, 4}},
    {{8, 8}, {8, 4}},
    {{16, 8}, {4, 4}},
    {{8, 8}, {4, 4}},
    {{16, 4}, {4, 4}},
    {{16, 8}, {4, 2}},
    {{16, 16}, {2, 2}},
    {{8, 8}, {2, 2}},
    {{8, 8}, {1, 1}},
    // Few items with long loops.
    {{16, 8}, {2, 2}, 2},
    {{16, 8}, {1, 1}, 2},
    {{16, 4}, {1, 1}, 4},
    {{4, 4}, {1, 1}, 16},
    // One row, or a few.
    {{128, 1}, {1, 4}},
    {{256, 1}, {2, 1}},
    {{256, 1}, {1, 1}},
    {{128, 1}, {1, 1}},
    {{32, 1}, {1, 1}},

    {{32, 1}, {1, 1}, 8},
    {{8, 1}, {1, 1}, 16},
});

// A GPU's work item can have about 128 registers before too few groups fit on a compute unit.
constexpr uint32_t kMaxItemWords = 64;
constexpr uint32_t kMaxHeldWords = 80;
constexpr uint32_t kMaxFetchedWords = 36;
// Where each item has iterations of its own, their bounds take registers too.
constexpr uint32_t kMaxRaggedItems = 16;
// A tile with several teams is for launches that leave it a compute unit to itself.
constexpr uint64_t kMaxLocalBytes = 24 << 10;
constexpr uint64_t kMaxLoneLocalBytes = 44 << 10;
// The instructions that a tile's copies of the kernel, and an unrolled loop, may come to.
constexpr uint32_t kMaxCode = 8192;
constexpr uint32_t kMaxUnrolled = 1024;
// What fits a core's second-level cache beside the data passing through.
constexpr uint64_t kMaxPanelBytes = 256 << 10;

// The words of operands that one iteration needs for so many items along each axis.
uint32_t OperandWords(const Demand& demand, const Pair& items) {
  uint32_t words = 0;
  for (const Demand::Stream& stream : demand.streams) words += stream.words * stream.WidthIn(items);
  return words;
}

// With room for the padding of either layout.
uint64_t LocalBytes(const Tile& tile, const Demand& demand) {
  return uint64_t{4} * OperandWords(demand, {tile.cover[0] + Tile::kRun, tile.cover[1] + Tile::kRun}) *
         (tile.depth + Tile::kRun);
}

// The words that each work item fetches for one stage.
uint32_t FetchedWords(const Tile& tile, const Demand& demand) {
  return RoundUp(size_t{OperandWords(demand, tile.cover)} * tile.depth, tile.Members()) / tile.Members();
}

// The shape with the deepest stages that fit.
std::optional<Tile> Complete(const TileShape& shape, const Demand& demand, const Target& device) {
  const auto& [group, registers, teams] = shape;
  Tile tile{group, registers, {group[0] * registers[0], group[1] * registers[1]}};
  tile.is_shared = true;
  tile.teams = teams;
  const uint32_t items = registers[0] * registers[1];
  const uint32_t held = items * demand.item_words;
  if (held > kMaxItemWords || (items > 1 && items * demand.kernel_operations > kMaxCode)) return std::nullopt;
  if (items > kMaxRaggedItems && demand.slopes[0] + demand.slopes[1] > 0) return std::nullopt;
  const uint64_t room = std::min(teams > 1 ? kMaxLoneLocalBytes : kMaxLocalBytes, device.local_memory_bytes);
  const uint32_t deepest = teams > 1 ? 512 : group[1] == 1 ? 128 : 64;
  // A loop of a few stages has few iterations left over, and fetches little in vain.
  const auto wanted =
      std::bit_floor(static_cast<uint32_t>(std::max(demand.trips / 2, group[1] == 1 ? 32.0 : 16.0)));
  for (tile.depth = std::min(deepest, wanted); tile.depth >= 4; tile.depth /= 2) {
    if (FetchedWords(tile, demand) > std::min(kMaxFetchedWords, kMaxHeldWords - held) ||
        LocalBytes(tile, demand) >= room) {
      continue;
    }
    const uint32_t unroll = std::bit_floor(kMaxUnrolled / (items * demand.step_operations));
    tile.unroll = static_cast<uint16_t>(std::clamp(unroll, 1U, std::min(tile.depth, teams > 1 ? 64U : 16U)));
    return tile;
  }
  return std::nullopt;
}

std::vector<Tile> SharedTiles(const Demand& demand, const LaunchFacts& facts, const Target& device) {
  // What all items read alike is too little to need further teams.
  const bool is_uniform = std::ranges::none_of(
      demand.streams, [](const Demand::Stream& stream) { return stream.axis.has_value(); });
  std::vector<Tile> tiles = TermTiles(demand, facts, device);
  for (const TileShape& shape : kShapes) {
    if (!demand.shares_operands || (shape.teams > 1 && is_uniform)) continue;
    const std::optional<Tile> tile = Complete(shape, demand, device);
    if (!tile || !FitsDevice(tile->DeviceGroup(), facts, device)) continue;
    if (tile->cover[1] < 2 * demand.extents[1]) tiles.push_back(*tile);
  }
  return tiles;
}

std::vector<Tile> PrivateTile(const Demand& demand, const Target& device) {
  // Half of the sixteen registers that most vector units have.
  constexpr uint32_t kItemRegisters = 8;
  const uint32_t lanes = ChooseLanes(demand.widest_words, device);
  const uint32_t row_bytes = 4 * lanes * std::max(demand.item_words, 1U);
  const bool has_rows = demand.extents[1] > 1;
  const uint32_t rows =
      has_rows ? std::clamp(std::bit_floor(kItemRegisters * device.vector_bytes / row_bytes), 1U, 8U) : 1;
  Tile tile{.registers = {lanes, rows}, .cover = {64, has_rows ? 128U : 1U}, .depth = 128};
  // Rows that only one item reads come from memory, and a core prefetches only so many at once.
  const auto is_own_row = [](const Demand::Stream& stream) {
    return stream.axis == 0 && stream.runs_along_loop;
  };
  if (!has_rows && std::ranges::any_of(demand.streams, is_own_row)) {
    tile.cover[0] = lanes;
    tile.depth = 64;
  }
  const auto bytes = [&] {
    return uint64_t{4} * tile.depth * OperandWords(demand, tile.cover) +
           uint64_t{4} * demand.item_words * tile.cover[0] * tile.cover[1];
  };
  while (bytes() > kMaxPanelBytes) {
    if (tile.depth == 16) return {};
    tile.depth /= 2;
    tile.cover[1] = std::max(tile.cover[1] / 2, rows);
  }
  return {tile};
}

Load LoadOfPanels(const Tile& tile, const Pair& cover, const Demand& demand) {
  // Cycles to pack an element, in a vector and alone, and to start and finish an item.
  constexpr double kCopyCycles = 0.25;
  constexpr double kTurnCycles = 1.5;
  constexpr double kItemCycles = 10;
  Pair size = cover;
  for (size_t axis = 0; axis < 2; ++axis) {
    size.at(axis) =
        std::min(size_t{cover.at(axis)}, RoundUp(demand.extents.at(axis), tile.registers.at(axis)));
  }
  const double items = 1.0 * size[0] * size[1];
  double iteration = items * demand.step.lane;
  for (const Demand::Stream& stream : demand.streams) {
    iteration +=
        stream.WidthIn(size) * (stream.runs_along_loop == (stream.axis == 0) ? kTurnCycles : kCopyCycles);
  }
  return {.groups = static_cast<double>(demand.Blocks(cover)),
          .slots = demand.TripsOfBlock(cover) * iteration + items * (kItemCycles + demand.rest.scalar)};
}

// The cycles of a slot in the loop, if the launch's items would fill so many `warps`. One that is nearly
// alone on its unit overlaps the terms of several iterations, unless they have a slow path.
double SweepSlotCycles(double warps, const Demand& demand, const Target& device) {
  constexpr double kFewWarps = 8;
  const bool overlaps = demand.terms && demand.step.stalls == 0 && warps <= kFewWarps * device.compute_units;
  return overlaps ? 1.3 : 2.5;
}

Load LoadOfSharedTile(const Tile& tile, const Demand& demand, const Target& device) {
  // Slots to fetch and stash a word, to begin a stage, to go round a loop, and to place an item.
  constexpr double kFetchSlots = 1.7;
  constexpr double kStageSlots = 10;
  constexpr double kLoopSlots = 6.4;
  constexpr double kItemSlots = 6;
  // Accesses of a warp to read a staged word, to stash one, and to store an item's result.
  constexpr double kReadAccesses = 0.64;
  constexpr double kStashAccesses = 0.9;
  constexpr double kItemAccesses = 3.4;
  // Cycles of a slot of a warp that runs alone outside the loop.
  constexpr double kOtherSlotCycles = 1.5;
  // A group holds its registers until its last store has left, and its stores leave one by one.
  constexpr double kDrainCycles = 0.5;
  const double items = 1.0 * tile.registers[0] * tile.registers[1];
  const double warps = std::ceil(tile.Members() / kWarp);
  const double working_warps = std::ceil(tile.group[0] * tile.group[1] / kWarp);
  const double trips = demand.TripsOfBlock(tile.cover);
  const double stages = std::floor(trips / tile.depth) + 1;
  const double left_over = std::fmod(trips, tile.depth);
  const double fetched = FetchedWords(tile, demand);
  const double read = OperandWords(demand, tile.registers);
  const double step_slots = items * demand.step.slots + read / Tile::kRun;
  const double sweep_slots = trips * (step_slots + kLoopSlots / tile.unroll) + left_over * kLoopSlots;
  const double staging_slots = stages * (fetched * kFetchSlots + kStageSlots);
  const double rest_slots = items * (kItemSlots + demand.rest.slots);
  const auto groups = static_cast<double>(demand.Blocks(tile.cover));
  const double slot_cycles = SweepSlotCycles(groups * working_warps * items, demand, device);

  Load load{.groups = groups,
            .members = static_cast<double>(tile.Members()),
            .local_bytes = static_cast<double>(LocalBytes(tile, demand)),
            .slots = working_warps * (sweep_slots + rest_slots) + warps * staging_slots,
            .accesses = working_warps * (trips * (read * kReadAccesses + items * demand.direct_loads) +
                                         items * kItemAccesses),
            .registers = items * demand.item_words + fetched + read,
            .waits = stages + trips * demand.direct_loads / Tile::kRun / tile.unroll,
            .hidden_cycles = sweep_slots * slot_cycles + trips * items * demand.step.stalls,
            .cycles = stages * kBarrierCycles + (staging_slots + rest_slots) * kOtherSlotCycles +
                      kDrainCycles * tile.cover[0] * tile.cover[1]};
  load.longest_cycles = load.hidden_cycles * demand.most_trips / trips;
  for (const Demand::Stream& stream : demand.streams) {
    // Runs that are shorter than a line of 32 words, or a sector of 8, cost as much.
    const double width = stream.WidthIn(tile.cover);
    const double words = stages * tile.depth * width * stream.words;
    const double run = stream.words * (stream.runs_along_loop || width == 1 ? tile.depth : width);
    load.accesses += kStashAccesses * words / kWarp + words / std::min(run, kWarp);
    load.cache_bytes += 4 * words * std::max(1.0, 8 / run);
  }
  return load;
}

}  // namespace

std::vector<Tile> ListTiles(const Demand& demand, const LaunchFacts& facts, const Target& device) {
  return device.is_cpu ? PrivateTile(demand, device) : SharedTiles(demand, facts, device);
}

std::array<uint32_t, 2> ChooseCover(const Tile& tile, const Demand& demand, const Target& device) {
  Pair cover = tile.cover;
  while (!tile.is_shared && demand.Blocks(cover) < int64_t{4} * device.compute_units &&
         cover != tile.registers) {
    const bool rows_shrink =
        cover[1] > tile.registers[1] && (cover[1] >= cover[0] || cover[0] == tile.registers[0]);
    cover.at(rows_shrink ? 1 : 0) /= 2;
  }
  return cover;
}

Load LoadOfTile(const Schedule& schedule, const Target& device) {
  const Demand& demand = schedule.loop->demand;
  if (schedule.tile.is_cooperative) return LoadOfTermTile(schedule.tile, demand);
  return device.is_cpu ? LoadOfPanels(schedule.tile, schedule.cover, demand)
                       : LoadOfSharedTile(schedule.tile, demand, device);
}

uint32_t ChooseLanes(uint32_t widest_words, const Target& device) {
  return std::clamp(std::bit_floor(2 * device.vector_bytes / (4 * widest_words)), 4U, 16U);
}

}  // namespace kernlift::schedule
