#include "translator/schedule/transforms/tile/tensor_shapes.h"

#include <cmath>

namespace kernlift::schedule {
namespace {

// With the padding of either layout.
uint64_t StagedBytes(const Tile& tile) {
  constexpr uint32_t kPadding = 2 * Tile::kRun;
  return uint64_t{2} * (tile.depth + kPadding) * (tile.cover[0] + tile.cover[1]);
}

// What a work item loads for one stage: the instructions, and the registers that they fill.
struct Fetched {
  Fetched(const Tile& tile, const Demand& demand) {
    for (const Demand::Stream& stream : demand.streams) {
      const uint32_t halves = stream.WidthIn(tile.cover) * tile.depth / tile.GroupSize();
      const bool has_pieces = stream.piece == 2 * Tile::kRun;
      loads += has_pieces ? halves / stream.piece : halves;
      registers += has_pieces ? halves / 2 : halves;
    }
  }

  uint32_t loads = 0;
  uint32_t registers = 0;
};

}  // namespace

std::vector<Tile> TensorTiles(const Demand& demand, const LaunchFacts& facts, const Target& target) {
  const Tuning::Tile& tuning = target.tuning.tile;
  std::vector<Tile> tiles;
  if (!demand.suits_tensor_cores) return tiles;
  for (const auto& [columns, rows] : tuning.tensor_covers) {
    // Each of four warps has a quarter of the block.
    Tile tile{.group = {32, 4}, .registers = {columns / 8, rows / 16}, .cover = {columns, rows}, .depth = 64};
    tile.is_shared = tile.is_tensor = true;
    if (Fetched(tile, demand).registers > tuning.tensor_fetched_words ||
        StagedBytes(tile) >= target.local_memory_bytes)
      tile.depth /= 2;
    if (tile.registers[0] * tile.registers[1] > tuning.large_items)
      tile.register_limit = tuning.most_registers;
    if (FitsDevice(tile.DeviceGroup(), facts, target) && StagedBytes(tile) < target.local_memory_bytes &&
        tile.registers[0] * tile.registers[1] * demand.kernel_operations <= tuning.code) {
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
  const double words = 0.5 * tile.depth * (tile.cover[0] + tile.cover[1]);
  // Of one work item in one stage.
  const Fetched fetched(tile, demand);
  const double read = tile.depth * (tile.registers[0] / 16.0 + tile.registers[1] / 8.0);
  const double sweep_slots = items * tile.depth / 64 * costs.fragment_slots + read / Tile::kRun;
  const double staging_slots = fetched.loads * costs.tensor_fetch_slots + costs.stage_slots;
  const double rest_slots = items * (costs.item_slots + demand.rest.slots);
  const double groups = demand.BusyBlocks(tile.cover);
  return {.groups = groups,
          .idle_groups = static_cast<double>(demand.Blocks(tile.cover)) - groups,
          .group_size = static_cast<double>(tile.GroupSize()),
          .local_bytes = static_cast<double>(StagedBytes(tile)),
          .slots = warps * (stages * (sweep_slots + staging_slots) + rest_slots),
          .accesses =
              stages * words / 32 + warps * (stages * (fetched.loads + read) + items * costs.item_accesses),
          .cache_bytes = 4 * stages * words,
          .registers = items + fetched.registers,
          .waits = stages,
          .hidden_cycles = stages * sweep_slots * costs.slot_cycles,
          .cycles = stages * target.costs.unit.barrier_cycles +
                    (stages * staging_slots + rest_slots) * costs.other_slot_cycles};
}

}  // namespace kernlift::schedule
