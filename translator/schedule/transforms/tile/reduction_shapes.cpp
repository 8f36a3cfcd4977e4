#include "translator/schedule/transforms/tile/reduction_shapes.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace kernlift::schedule {
namespace {

uint64_t TermBytes(const Tile& tile, const Terms& terms) {
  return uint64_t{4} * terms.words * tile.group[0] * (tile.depth + Tile::kRun);
}

}  // namespace

std::vector<Tile> TermTiles(const Demand& demand, const LaunchFacts& facts, const Target& target) {
  if (!demand.terms) return {};
  const Tuning::Tile& tuning = target.tuning.tile;
  const uint32_t unroll =
      std::bit_floor(static_cast<uint32_t>(tuning.reduction_unrolled_slots / demand.terms->early.slots));
  std::vector<Tile> tiles;
  for (const uint32_t items : {32, 16, 8}) {
    Tile tile{.group = {items, 1},
              .cover = {items, 1},
              .is_shared = true,
              .teams = tuning.reduction_group / items,
              .is_cooperative = true};
    for (const uint32_t share : {8, 4}) {
      tile.depth = share * tile.teams;
      tile.unroll = static_cast<uint16_t>(std::clamp(unroll, 1U, share));
      if (TermBytes(tile, *demand.terms) >= std::min(tuning.reduction_bytes, target.local_memory_bytes))
        continue;
      if (FitsDevice(tile.DeviceGroup(), facts, target)) tiles.push_back(tile);
      break;
    }
  }
  return tiles;
}

Load LoadOfTermTile(const Tile& tile, const Demand& demand, const Target& target) {
  const Costs::Reductions& costs = target.costs.reductions;
  const double warp = target.architecture.warp_size;
  if (!demand.terms) KL_UNREACHABLE();
  const auto& [values, words, early, late] = *demand.terms;
  const double warps = tile.GroupSize() / warp;
  const double trips = demand.TripsOfBlock(tile.cover);
  const double stages = std::ceil(trips / tile.depth);
  const double turns = stages * tile.depth / tile.teams;
  const double early_slots =
      early.slots + words + static_cast<double>(demand.streams.size()) * target.costs.prices.gather.slots;
  const double late_slots = late.slots + 1.0 * words / Tile::kRun + (demand.most_trips > 0 ? 2 + words : 0);
  const double own_slots =
      turns * early_slots + stages * costs.stage_slots + costs.item_slots + demand.rest.slots;
  // A warp's work items stand for several iterations, and for items that may each read a row.
  double lines = words + demand.direct_loads * tile.group[0];
  double fetched_words = demand.direct_loads * tile.group[0];
  for (const Demand::Stream& stream : demand.streams) {
    lines += stream.axis == 0 && stream.runs_along_loop ? tile.group[0] : warp / tile.group[0];
    fetched_words += stream.words * stream.WidthIn(tile.cover);
  }
  Load load{.groups = static_cast<double>(demand.Blocks(tile.cover)),
            .group_size = static_cast<double>(tile.GroupSize()),
            .local_bytes = static_cast<double>(TermBytes(tile, *demand.terms)),
            .slots = warps * own_slots + trips * late_slots,
            .accesses = warps * turns * lines + trips * words * tile.group[0] / warp,
            .cache_bytes = 4 * trips * fetched_words,
            .registers = 1.0 * demand.item_words + tile.unroll,
            .waits = stages,
            .cycles = stages * target.costs.unit.barrier_cycles + own_slots * costs.slot_cycles +
                      turns * early.stalls +
                      trips * (std::max(costs.chain_cycles, late_slots * costs.slot_cycles) + late.stalls)};
  load.longest_cycles = load.cycles * demand.most_trips / trips;
  return load;
}

}  // namespace kernlift::schedule
