// Tiling. A block of the user's items runs the kernel's busiest loop together, so that what several of them
// read is read once. A GPU stages those operands in local memory and keeps a tile of items in each work
// item's registers. A CPU packs them in private memory and sweeps its tile with vectors. Where a GPU has too
// few items, or each reads a row of its own, other work items compute the loop's terms instead, which is a
// cooperative reduction.

#include <utility>

#include "translator/passes/convert_branches.h"
#include "translator/passes/simplify.h"
#include "translator/schedule/framework/transformation.h"
#include "translator/schedule/transforms/tile/reduction_shapes.h"
#include "translator/schedule/transforms/tile/shapes.h"
#include "translator/schedule/transforms/tile/tile_writer.h"
#include "translator/support/format.h"

namespace kernlift::schedule {
namespace {

// A GPU's driver interleaves the iterations of a tile only if no branch parts them.
void StraightenParts(ir::Module& module) {
  passes::Simplify(module);
  for (const ir::FunctionId id : module.functions.ids()) {
    if (id != ir::kKernelFunction) passes::ConvertLikelyBranches(module.functions[id]);
  }
}

struct TileStep : TiledLoop {
  static constexpr std::string_view kName = "tile";
  static constexpr Level kLevel = Level::kEntry;

  void Apply(Rewrite& rewrite) const {
    const auto write = tile.is_tensor        ? TileOnTensorCores
                       : tile.is_cooperative ? ReduceCooperatively
                       : tile.is_shared      ? TileInLocalMemory
                                             : TileWithPacking;
    write(rewrite.ModuleForEntry(), rewrite.mapping, *this);
    if (tile.is_shared) StraightenParts(rewrite.module);
  }
};

std::string NameOfTile(const Tile& tile) {
  if (!tile.is_shared) return "packed tile";
  if (tile.is_tensor) return Format("tile of {} x {} items on tensor cores", tile.cover[0], tile.cover[1]);
  if (tile.is_cooperative)
    return Format("reduction of {} items, {} terms at a time", tile.group[0], tile.depth);
  return Format("tile of {} x {} work items with {} x {} items each{}", tile.group[0], tile.group[1],
                tile.registers[0], tile.registers[1],
                tile.teams > 1 ? Format(", fetched by {}", tile.GroupSize()) : "");
}

Candidate Tiled(Candidate candidate, const Tiling& tiling, const Tile& tile) {
  const Target& target = candidate.launch->target;
  const std::array<uint32_t, 2> cover = ChooseCover(tile, tiling.demand, target);
  candidate.Rearrange(tiling.layout);
  candidate.group = tile.DeviceGroup();
  candidate.words = tiling.words;
  for (size_t axis = 0; axis < 2; ++axis) {
    candidate.range.at(axis) =
        RoundUp(candidate.range.at(axis), cover.at(axis)) / cover.at(axis) * candidate.group.at(axis);
    candidate.words[word::Cover(axis)] = static_cast<int32_t>(cover.at(axis));
  }
  for (const Cell& cell : tiling.tiled.cells) candidate.rewritten.push_back(cell.memory);
  // Each item of a work item has its own copy of the loops that follow, so those are tuned only for one.
  const analysis::Structure& kernel = candidate.launch->survey.kernel();
  for (const ir::LoopId loop : kernel.loops.all().ids()) {
    const ir::BlockId header = kernel.loops[loop].header;
    const bool follows = header != tiling.tiled.header && kernel.cfg.Dominates(tiling.tiled.header, header);
    if (follows && tile.registers[0] * tile.registers[1] == 1) candidate.open_loops.insert(loop);
  }
  candidate.is_padded = true;
  candidate.runs_as_written = false;
  candidate.load = LoadOfTile(tile, cover, tiling.demand, target);
  candidate.load->waits += tiling.demand.rest_waits;
  candidate.Label(NameOfTile(tile));
  TileStep step{tiling.tiled};
  step.tile = tile;
  if (tile.is_cooperative) {
    step.terms = tiling.demand.terms->values;
    step.runs = tiling.demand.runs;
    candidate.shares_terms = true;
    if (!tiling.demand.runs.strips.empty() && tiling.demand.trips >= target.tuning.tile.long_row)
      candidate.allowance = target.tuning.tile.whole_pieces;
  }
  candidate.Add(std::move(step));
  return candidate;
}

std::string OfferTiles(Search& search) {
  const LaunchAnalysis& launch = search.launch();
  const Target& target = launch.target;
  if (!launch.options.block) return kSwitchedOff;
  if (std::string obstacle = launch.ObstacleToMerging(); !obstacle.empty()) return obstacle;
  auto found = FindTiledLoop(launch);
  if (auto* reason = std::get_if<std::string>(&found)) return std::move(*reason);
  const Tiling& tiling = std::get<Tiling>(found);
  const bool is_packed = !target.architecture.HasWarps();
  if (is_packed && !launch.options.vectorize) return "it needs vectors, which are switched off";
  if (!is_packed && !target.has_dedicated_local_memory)
    return "the device's local memory is no faster than its global memory";
  const std::vector<Tile> tiles = ListTiles(tiling.demand, launch.facts, target);
  for (const Tile& tile : tiles) {
    if (!launch.shortlisted || launch.shortlisted->contains(NameOfTile(tile)))
      search.candidates.push_back(Tiled(search.plain(), tiling, tile));
  }
  return tiles.empty() ? "the loop's values do not fit the device's registers and groups" : kOutbid;
}

std::string DescribeTile(const Candidate& chosen) {
  const auto steps = chosen.schedule.All<TileStep>();
  if (steps.empty()) return "";
  const Tile& tile = steps[0]->tile;
  const std::string place = chosen.launch->Where(steps[0]->test);
  if (tile.is_cooperative)
    return Format(
        "in a cooperative reduction, {} work items compute the terms of the loop{} for each item, and one "
        "combines them in order",
        WorkersOf(tile) / tile.group[0], place);
  return Format("{} x {} items share the operands of the loop{} through {} memory, {} iterations at a time{}",
                chosen.words[word::Cover(0)], chosen.words[word::Cover(1)], place,
                tile.is_shared ? "local" : "private", tile.depth,
                tile.is_tensor   ? ", on tensor cores"
                : tile.is_shared ? ""
                                 : Format(", in vectors of {} lanes", tile.registers[0]));
}

}  // namespace

extern const Transformation kTile{
    .title = "tiling", .step = kSyntaxOf<TileStep>, .offer = OfferTiles, .describe = DescribeTile};

}  // namespace kernlift::schedule
