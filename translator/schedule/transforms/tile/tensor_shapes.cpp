#include "translator/schedule/transforms/tile/tensor_shapes.h"

#include <cmath>

namespace kernlift::schedule {
namespace {

// Each stages two halves in a word, with some padding.
uint64_t StagedBytes(const Tile& tile) {
  return uint64_t{2} * tile.depth * (tile.cover[0] + tile.cover[1] + 4);
}

}  // namespace

std::vector<Tile> TensorTiles(const Demand& demand, const LaunchFacts& facts, const Target& target) {
  std::vector<Tile> tiles;
  if (!demand.suits_tensor_cores) return tiles;
  for (Tile tile : {Tile{.group = {32, 8}, .registers = {8, 8}, .cover = {128, 128}},
                    Tile{.group = {32, 4}, .registers = {8, 4}, .cover = {64, 64}}}) {
    tile.depth = 32;
    tile.is_shared = tile.is_tensor = true;
    if (FitsDevice(tile.DeviceGroup(), facts, target) && StagedBytes(tile) < target.local_memory_bytes &&
        tile.registers[0] * tile.registers[1] * demand.kernel_operations <= target.tuning.tile.code) {
      tiles.push_back(tile);
    }
  }
  return tiles;
}

Load LoadOfTensorTile(const Tile& tile, const Demand& demand, const Target& target) {
  const Costs::SharedTiles& costs = target.costs.shared_tiles;
  const double warps = tile.group[1];
  const double items = 1.0 * tile.registers[0] * tile.registers[1];
  const double stages = std::ceil(demand.trips / tile.depth);
  const double halves = 1.0 * tile.depth * (tile.cover[0] + tile.cover[1]);
  // Of one work item in one stage.
  const double fetched = halves / tile.GroupSize();
  const double read = 2.0 * (tile.registers[0] + 2 * tile.registers[1]);
  const double sweep_slots = items / 2 * costs.fragment_slots + read / Tile::kRun;
  const double staging_slots = fetched * (target.costs.prices.gather.slots + 1) + costs.stage_slots;
  const double rest_slots = items * (costs.item_slots + demand.rest.slots);
  return {.groups = demand.BusyBlocks(tile.cover),
          .group_size = static_cast<double>(tile.GroupSize()),
          .local_bytes = static_cast<double>(StagedBytes(tile)),
          .slots = warps * (stages * (sweep_slots + staging_slots) + rest_slots),
          .accesses = warps * (stages * (1.5 * fetched + read) + items * costs.item_accesses),
          .cache_bytes = 2 * stages * halves,
          .registers = items + fetched,
          .waits = stages,
          .hidden_cycles = stages * sweep_slots * costs.slot_cycles,
          .cycles = stages * target.costs.unit.barrier_cycles +
                    (stages * staging_slots + rest_slots) * costs.other_slot_cycles};
}

}  // namespace kernlift::schedule
