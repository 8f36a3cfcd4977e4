#include "translator/schedule/transforms/tile/shapes.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "translator/schedule/cost/lane_price.h"
#include "translator/schedule/transforms/tile/reduction_shapes.h"
#include "translator/schedule/transforms/tile/tensor_shapes.h"

namespace kernlift::schedule {
namespace {

using Pair = std::array<uint32_t, 2>;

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
  return RoundUp(size_t{OperandWords(demand, tile.cover)} * tile.depth, tile.GroupSize()) / tile.GroupSize();
}

// Of those, the ones that come in pieces.
double WordsInPieces(const Tile& tile, const Demand& demand) {
  double words = 0;
  for (const Demand::Stream& stream : demand.streams) {
    if (stream.axis && stream.piece <= Tile::kRun &&
        tile.LanesOfCopy(*stream.axis, stream.runs_along_loop, stream.piece) > 1)
      words += 1.0 * stream.words * stream.WidthIn(tile.cover) * tile.depth / tile.GroupSize();
  }
  return words;
}

// Those that a work item needs in the loop, beyond the ones that any needs.
uint32_t RegistersOf(const Tile& tile, const Demand& demand) {
  return tile.registers[0] * tile.registers[1] * demand.item_words + FetchedWords(tile, demand) +
         OperandWords(demand, tile.registers);
}

// Left to itself, NVIDIA's assembler may take a few registers too many for a second group to fit, or save
// some by issuing a stage's loads just before they are needed. What a slow path needs is not known here.
uint32_t RegisterLimit(const Tile& tile, const Demand& demand, const Target& target) {
  const Tuning::Tile& tuning = target.tuning.tile;
  const uint32_t held = tile.registers[0] * tile.registers[1] * demand.item_words;
  if (!target.has_ampere_ptx || held < tuning.limited_words || demand.step.stalls > 0 ||
      demand.direct_loads > 0)
    return 0;
  const bool fits = target.costs.unit.base_registers + RegistersOf(tile, demand) <= tuning.usual_registers;
  return fits ? tuning.usual_registers : tuning.most_registers;
}

// The shape with the deepest stages that fit.
std::optional<Tile> Complete(const Tuning::Tile::Shape& shape, const Demand& demand, const Target& target) {
  const Tuning::Tile& tuning = target.tuning.tile;
  const auto& [group, registers, teams] = shape;
  Tile tile{group, registers, {group[0] * registers[0], group[1] * registers[1]}};
  tile.is_shared = true;
  tile.teams = teams;
  const uint32_t items = registers[0] * registers[1];
  const uint32_t held = items * demand.item_words;
  const bool is_large = items >= tuning.large_items;
  const bool takes_most = target.has_ampere_ptx && is_large && demand.direct_loads == 0;
  const uint32_t extra = takes_most && held > tuning.item_words ? tuning.item_words : 0;
  if (held > tuning.item_words + extra || (items > 1 && items * demand.kernel_operations > tuning.code))
    return std::nullopt;
  if (items > tuning.ragged_items && demand.slopes[0] + demand.slopes[1] > 0) return std::nullopt;
  const uint64_t room =
      std::min(teams > 1 ? tuning.lone_local_bytes : tuning.local_bytes, target.local_memory_bytes);
  const uint32_t deepest = teams > 1 ? 512 : group[1] == 1 ? 128 : 64;
  // A loop of a few stages has few iterations left over, and fetches little in vain.
  const auto wanted =
      std::bit_floor(static_cast<uint32_t>(std::max(demand.trips / 2, group[1] == 1 ? 32.0 : 16.0)));
  // A smaller tile is faster than a large one whose stages are short, or few.
  const uint32_t shallowest = is_large ? tuning.large_depth : 4;
  if (is_large && demand.trips < 4 * shallowest) return std::nullopt;
  for (tile.depth = std::min(deepest, wanted); tile.depth >= shallowest; tile.depth /= 2) {
    if (FetchedWords(tile, demand) > std::min(tuning.fetched_words, tuning.held_words + extra - held) ||
        LocalBytes(tile, demand) >= room) {
      continue;
    }
    const uint32_t unroll = std::bit_floor(tuning.unrolled / (items * demand.step_operations));
    tile.unroll = static_cast<uint16_t>(std::clamp(unroll, 1U, std::min(tile.depth, teams > 1 ? 64U : 16U)));
    tile.register_limit = RegisterLimit(tile, demand, target);
    return tile;
  }
  return std::nullopt;
}

std::vector<Tile> SharedTiles(const Demand& demand, const LaunchFacts& facts, const Target& target) {
  // What all items read alike is too little to need further teams.
  const bool is_uniform = std::ranges::none_of(
      demand.streams, [](const Demand::Stream& stream) { return stream.axis.has_value(); });
  std::vector<Tile> tiles = TermTiles(demand, facts, target);
  std::ranges::copy(TensorTiles(demand, facts, target), std::back_inserter(tiles));
  for (const Tuning::Tile::Shape& shape : target.tuning.tile.shapes) {
    if (!demand.shares_operands || (shape.teams > 1 && is_uniform)) continue;
    const std::optional<Tile> tile = Complete(shape, demand, target);
    if (!tile || !FitsDevice(tile->DeviceGroup(), facts, target)) continue;
    if (tile->cover[1] < 2 * demand.extents[1]) tiles.push_back(*tile);
  }
  return tiles;
}

std::vector<Tile> PrivateTile(const Demand& demand, const Target& target) {
  const uint32_t lanes = ChooseLanes(demand.widest_words, target);
  const uint32_t row_bytes = 4 * lanes * std::max(demand.item_words, 1U);
  const bool has_rows = demand.extents[1] > 1;
  const uint32_t rows =
      has_rows
          ? std::clamp(std::bit_floor(target.tuning.tile.vector_registers * target.vector_bytes / row_bytes),
                       1U, 8U)
          : 1;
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
  while (bytes() > target.tuning.tile.packed_bytes) {
    if (tile.depth == 16) return {};
    tile.depth /= 2;
    tile.cover[1] = std::max(tile.cover[1] / 2, rows);
  }
  return {tile};
}

Load LoadOfPackedTile(const Tile& tile, const Pair& cover, const Demand& demand,
                      const Costs::PackedTiles& costs) {
  Pair size = cover;
  for (size_t axis = 0; axis < 2; ++axis) {
    size.at(axis) =
        std::min(size_t{cover.at(axis)}, RoundUp(demand.extents.at(axis), tile.registers.at(axis)));
  }
  const double items = 1.0 * size[0] * size[1];
  double iteration = items * demand.step.lane;
  for (const Demand::Stream& stream : demand.streams) {
    iteration += stream.WidthIn(size) *
                 (stream.runs_along_loop == (stream.axis == 0) ? costs.turn_cycles : costs.copy_cycles);
  }
  return {.groups = demand.BusyBlocks(cover),
          .slots = demand.TripsOfBlock(cover) * iteration + items * (costs.item_cycles + demand.rest.scalar)};
}

// The cycles of a slot in the loop, if the launch's items would fill so many `warps`. One that is nearly
// alone on its unit overlaps the terms of several iterations, unless they have a slow path, and any overlaps
// its own `items`.
double SweepSlotCycles(double warps, double items, const Demand& demand, const Target& target) {
  const Costs::SharedTiles& costs = target.costs.shared_tiles;
  const bool overlaps = demand.terms && !demand.has_own_rows && demand.step.stalls == 0 &&
                        warps <= costs.few_warps * target.compute_units;
  if (overlaps) return costs.overlapped_slot_cycles;
  return std::lerp(costs.overlapped_slot_cycles, costs.slot_cycles, std::min(1.0, costs.few_items / items));
}

Load LoadOfSharedTile(const Tile& tile, const Demand& demand, const Target& target) {
  const Costs::SharedTiles& costs = target.costs.shared_tiles;
  const double warp = target.architecture.warp_size;
  const double items = 1.0 * tile.registers[0] * tile.registers[1];
  const double warps = std::ceil(tile.GroupSize() / warp);
  const double working_warps = std::ceil(tile.group[0] * tile.group[1] / warp);
  const double trips = demand.TripsOfBlock(tile.cover);
  const double stages = std::floor(trips / tile.depth) + 1;
  const double left_over = std::fmod(trips, tile.depth);
  const double fetched = FetchedWords(tile, demand);
  const double read = OperandWords(demand, tile.registers);
  const double step_slots = items * demand.step.slots + read / Tile::kRun;
  const double sweep_slots =
      trips * (step_slots + costs.loop_slots / tile.unroll) + left_over * costs.loop_slots;
  const double in_pieces = WordsInPieces(tile, demand);
  const double staging_slots = stages * ((fetched - in_pieces) * costs.fetch_slots +
                                         in_pieces * costs.piece_slots + costs.stage_slots);
  const double rest_slots = items * (costs.item_slots + demand.rest.slots);
  const double groups = demand.BusyBlocks(tile.cover);
  const double slot_cycles = SweepSlotCycles(groups * working_warps * items, items, demand, target);

  Load load{.groups = groups,
            .idle_groups = static_cast<double>(demand.Blocks(tile.cover)) - groups,
            .group_size = static_cast<double>(tile.GroupSize()),
            .local_bytes = static_cast<double>(LocalBytes(tile, demand)),
            .slots = working_warps * (sweep_slots + rest_slots) + warps * staging_slots,
            .accesses = working_warps * (trips * (read * costs.read_accesses + items * demand.direct_loads) +
                                         items * costs.item_accesses),
            .registers = std::max<double>(RegistersOf(tile, demand),
                                          tile.register_limit - target.costs.unit.base_registers),
            .waits = stages + trips * demand.direct_loads / Tile::kRun / tile.unroll,
            .hidden_cycles = sweep_slots * slot_cycles + trips * items * demand.step.stalls,
            .cycles = stages * target.costs.unit.barrier_cycles +
                      (staging_slots + rest_slots) * costs.other_slot_cycles +
                      costs.drain_cycles * tile.cover[0] * tile.cover[1]};
  load.longest_cycles = load.hidden_cycles * demand.most_trips / trips;
  for (const Demand::Stream& stream : demand.streams) {
    // Runs that are shorter than a line of 32 words, or a sector of 8, cost as much.
    const double width = stream.WidthIn(tile.cover);
    const double words = stages * tile.depth * width * stream.words;
    const double run = stream.words * (stream.runs_along_loop || width == 1 ? tile.depth : width);
    load.accesses += costs.stash_accesses * words / warp + words / std::min(run, warp);
    if (tile.cover[1] > 1 && stream.axis && stream.runs_along_loop == tile.HasRunsAlong(*stream.axis))
      load.accesses += costs.turn_accesses * words / warp;
    load.cache_bytes += 4 * words * std::max(1.0, 8 / run);
  }
  return load;
}

}  // namespace

std::vector<Tile> ListTiles(const Demand& demand, const LaunchFacts& facts, const Target& target) {
  return target.architecture.HasWarps() ? SharedTiles(demand, facts, target) : PrivateTile(demand, target);
}

std::array<uint32_t, 2> ChooseCover(const Tile& tile, const Demand& demand, const Target& target) {
  Pair cover = tile.cover;
  while (!tile.is_shared && demand.Blocks(cover) < int64_t{4} * target.compute_units &&
         cover != tile.registers) {
    const bool rows_shrink =
        cover[1] > tile.registers[1] && (cover[1] >= cover[0] || cover[0] == tile.registers[0]);
    cover.at(rows_shrink ? 1 : 0) /= 2;
  }
  return cover;
}

Load LoadOfTile(const Tile& tile, const Pair& cover, const Demand& demand, const Target& target) {
  if (tile.is_tensor) return LoadOfTensorTile(tile, demand, target);
  if (tile.is_cooperative) return LoadOfTermTile(tile, demand, target);
  return tile.is_shared ? LoadOfSharedTile(tile, demand, target)
                        : LoadOfPackedTile(tile, cover, demand, target.costs.packed_tiles);
}

}  // namespace kernlift::schedule
