#include "translator/schedule/transforms/tile/reduction_shapes.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace kernlift::schedule {
namespace {

uint64_t TermBytes(const Tile& tile, const Terms& terms) {
  return uint64_t{4} * terms.words * tile.group[0] * RowOfTerms(tile);
}

// What a worker does to have the operands of one iteration.
struct Fetch {
  double loads = 0;
  double words = 0;  // In registers.
  double unpacked = 0;
};

Fetch FetchOf(const Demand& demand) {
  Fetch fetch;
  for (const Demand::Stream& stream : demand.streams) {
    fetch.loads += 1;
    fetch.words += stream.words;
  }
  for (const auto& [operands, lanes] : demand.runs.strips) {
    const auto elements = static_cast<double>(operands.size());
    fetch.loads += elements / lanes - elements;
    fetch.words += elements * Tile::kRun / lanes - elements * demand.streams[operands[0]].words;
    if (lanes > Tile::kRun) fetch.unpacked += elements;
  }
  return fetch;
}

// Each strip, and each operand outside them, has an index of about three words. A written-out block may have
// so many that they would leave too little room for the kernel's own arguments.
bool FitsParameters(const Demand& demand, const Target& target) {
  size_t indices = demand.streams.size();
  for (const Strip& strip : demand.runs.strips) indices -= strip.operands.size() - 1;
  return 3 * indices * sizeof(uint64_t) <= target.max_parameter_bytes / 2;
}

}  // namespace

std::vector<Tile> TermTiles(const Demand& demand, const LaunchFacts& facts, const Target& target) {
  if (!demand.terms || !FitsParameters(demand, target)) return {};
  const Tuning::Tile& tuning = target.tuning.tile;
  const double fitting = std::min(tuning.reduction_unrolled_slots / (demand.terms->early.slots + 1),
                                  tuning.reduction_words / std::max(FetchOf(demand).words, 1.0));
  const uint32_t unroll = std::max(std::bit_floor(static_cast<uint32_t>(fitting)), demand.runs.length);
  const uint32_t combiners = std::max(target.architecture.warp_size, tuning.reduction_items[0]);
  std::vector<Tile> tiles;
  for (const uint32_t items : tuning.reduction_items) {
    Tile tile{.group = {items, 1},
              .cover = {items, 1},
              .is_shared = true,
              .teams = (combiners + tuning.reduction_workers) / items,
              .is_cooperative = true};
    if (!FitsDevice(tile.DeviceGroup(), facts, target)) continue;
    const uint32_t teams = tuning.reduction_workers / items;
    // The two deepest that fit.
    const size_t enough = tiles.size() + 2;
    for (uint32_t share = tuning.reduction_share; share >= demand.runs.length && tiles.size() < enough;
         share /= 2) {
      tile.depth = share * teams;
      tile.unroll = static_cast<uint16_t>(std::min(unroll, share));
      const bool is_too_deep =
          share > demand.runs.length && tile.depth >= 2 * std::max(demand.trips, demand.most_trips);
      if (!is_too_deep &&
          TermBytes(tile, *demand.terms) < std::min(tuning.reduction_bytes, target.local_memory_bytes))
        tiles.push_back(tile);
    }
  }
  return tiles;
}

Load LoadOfTermTile(const Tile& tile, const Demand& demand, const Target& target) {
  const Costs::Reductions& costs = target.costs.reductions;
  const double warp = target.architecture.warp_size;
  if (!demand.terms) KL_UNREACHABLE();
  const auto& [values, words, early, late] = *demand.terms;
  const Fetch fetch = FetchOf(demand);
  const double items = tile.group[0];
  const double teams = WorkersOf(tile) / items;
  const double warps = WorkersOf(tile) / warp;
  const double trips = demand.TripsOfBlock(tile.cover);
  const double stages = std::ceil(trips / tile.depth);
  const double rounds = std::ceil(trips / (teams * tile.unroll));
  const double turns = rounds * tile.unroll;
  const double early_slots = early.slots + fetch.unpacked +
                             1.0 * words / std::min(demand.runs.length, Tile::kRun) +
                             fetch.loads * target.costs.prices.gather.slots;
  const double late_slots = late.slots + 1.0 * words / Tile::kRun + (demand.most_trips > 0 ? 2 + words : 0);
  const double other_slots = stages * costs.stage_slots + costs.item_slots + demand.rest.slots;
  // Where a warp's workers stand for many items, each of which reads a row, a load touches many lines.
  const double rows = std::min(items, warp / std::min<double>(demand.runs.abreast, teams));
  double lines = words + demand.direct_loads * rows + fetch.words;
  double cache_words = demand.direct_loads * items;
  for (const Demand::Stream& stream : demand.streams) {
    if (demand.runs.strips.empty())
      lines += (stream.axis == 0 && stream.runs_along_loop ? rows : warp / rows) - 1;
    cache_words += stream.WidthIn(tile.cover) * fetch.words / static_cast<double>(demand.streams.size());
  }
  const double computing = turns * (early_slots * costs.slot_cycles + early.stalls) +
                           (demand.streams.empty() ? 0 : rounds * costs.wait_cycles);
  const auto groups = static_cast<double>(demand.Blocks(tile.cover));
  const double of_unit = std::ceil(groups / target.compute_units);
  const double chain = costs.chain_cycles + costs.crowd_cycles * std::min(of_unit, costs.crowd);
  const double combining = trips * (std::max(chain, late_slots * costs.late_slot_cycles) + late.stalls);
  // The two overlap in all stages but one.
  Load load{.groups = groups,
            .group_size = static_cast<double>(tile.GroupSize()),
            .local_bytes = static_cast<double>(TermBytes(tile, *demand.terms)),
            .slots = warps * turns * early_slots * (1 + costs.tail_groups / of_unit) + trips * late_slots +
                     (warps + 1) * other_slots,
            .accesses = warps * turns * lines + trips * words * std::max(items / warp, 1.0 / Tile::kRun),
            .cache_bytes = 4 * trips * cache_words,
            .registers = demand.item_words + tile.unroll * std::max(fetch.words, 1.0),
            .cycles = std::max(computing, combining) + std::min(computing, combining) / stages +
                      stages * target.costs.unit.barrier_cycles + other_slots * costs.slot_cycles};
  load.longest_cycles = load.cycles * demand.most_trips / trips;
  return load;
}

}  // namespace kernlift::schedule
