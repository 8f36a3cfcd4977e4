#include "translator/schedule/transforms/tile/tensor_shapes.h"

#include <algorithm>
#include <cmath>

#include "translator/schedule/nest/counted_loop.h"

namespace kernlift::schedule {
namespace {

// Each stages two halves in a word, with some padding.
uint64_t StagedBytes(const Tile& tile) {
  return uint64_t{2} * tile.depth * (tile.cover[0] + tile.cover[1] + 4);
}

// The two factors whose product `next` adds to `sum`; none if it is something else.
Values FactorsAdded(const analysis::Structure& kernel, ir::ValueId next, ir::ValueId sum) {
  const ir::Instruction* added = kernel.definitions[next].instruction;
  if (added == nullptr) return {};
  const ir::Operands& terms = added->operands;
  if (added->op == ir::Op::kMath && added->As<ir::MathFunction>() == ir::MathFunction::kFma &&
      terms[2] == sum)
    return {terms[0], terms[1]};
  if (added->op != ir::Op::kAdd || (terms[0] != sum && terms[1] != sum)) return {};
  const ir::Instruction* product = kernel.definitions[terms[terms[0] == sum ? 1 : 0]].instruction;
  if (product == nullptr || product->op != ir::Op::kMul) return {};
  return {product->operands[0], product->operands[1]};
}

// The same for the loop's only state, which is a variable or an element that it updates in place.
Values FactorsOfState(const analysis::Structure& kernel, const TiledLoop& tiled, const Iteration& body) {
  const std::optional<CountedLoop> loop = CountedLoop::Of(kernel, body.loop);
  if (!loop || body.carried.size() + tiled.cells.size() != 1) return {};
  if (tiled.cells.empty())
    return FactorsAdded(kernel, loop->next()[kernel.definitions[body.carried[0]].position], body.carried[0]);
  std::vector<const ir::Instruction*> uses;
  for (const ir::BlockId block : loop->blocks()) {
    for (const ir::Instruction& each : kernel.function.blocks[block].instructions) {
      if (!CellOf(each, tiled)) continue;
      if (!kernel.RunsEveryIteration(body.loop, block)) return {};
      uses.push_back(&each);
    }
  }
  const bool is_update = uses.size() == 2 && uses[0]->op == ir::Op::kLoad && uses[1]->op == ir::Op::kStore;
  return is_update ? FactorsAdded(kernel, uses[1]->operands[1], uses[0]->result()) : Values{};
}

}  // namespace

bool IsProductOfHalves(const analysis::Structure& kernel, const TiledLoop& tiled, const Iteration& body) {
  if (tiled.operands.size() != 2 || tiled.iterations || !tiled.conditions.empty()) return false;
  const Values factors = FactorsOfState(kernel, tiled, body);
  const auto has_factor_along = [&](size_t axis) {
    const auto operand =
        std::ranges::find_if(tiled.operands, [&](const Operand& each) { return each.VariesAlong(axis); });
    return operand != tiled.operands.end() && std::ranges::any_of(factors, [&](ir::ValueId factor) {
             const ir::Instruction* widened = kernel.definitions[factor].instruction;
             return widened != nullptr && widened->op == ir::Op::kFromHalf &&
                    widened->operands[0] == operand->load;
           });
  };
  return has_factor_along(0) && has_factor_along(1);
}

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
