#pragma once

#include <bit>
#include <vector>

#include "translator/schedule/transforms/tile/find.h"

/// The GPU's tiles that stage a loop's terms.
namespace kernlift::schedule {

/// The work items of a group that compute terms. They are its last, and more than half of it.
inline uint32_t WorkersOf(const Tile& tile) { return std::bit_floor(tile.GroupSize()); }

/// The room for an item's terms of two stages. The padding spreads the items over the banks of local memory.
inline uint32_t RowOfTerms(const Tile& tile) { return 2 * tile.depth + Tile::kRun; }

/// Those that fit the device; none if the demand has no terms.
std::vector<Tile> TermTiles(const Demand& demand, const LaunchFacts& facts, const Target& target);

/// Needs: one of the demand's `TermTiles`.
Load LoadOfTermTile(const Tile& tile, const Demand& demand, const Target& target);

}  // namespace kernlift::schedule
