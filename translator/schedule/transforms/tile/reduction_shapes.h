#pragma once

#include <vector>

#include "translator/schedule/transforms/tile/find.h"

/// The GPU's tiles that stage a loop's terms.
namespace kernlift::schedule {

/// Those that fit the device; none if the demand has no terms.
std::vector<Tile> TermTiles(const Demand& demand, const LaunchFacts& facts, const Target& target);

/// Needs: one of the demand's `TermTiles`.
Load LoadOfTermTile(const Tile& tile, const Demand& demand, const Target& target);

}  // namespace kernlift::schedule
