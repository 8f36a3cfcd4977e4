#pragma once

#include <vector>

#include "translator/schedule/transforms/tile/find.h"

namespace kernlift::schedule {

/// The tiles that fit the device and are not far larger than the range. A CPU device has at most one, which
/// does not depend on the range's size.
std::vector<Tile> ListTiles(const Demand& demand, const LaunchFacts& facts, const Target& target);

/// How much of a tile one group covers: all of a shared one, and of a private one as much as leaves several
/// for every compute unit.
std::array<uint32_t, 2> ChooseCover(const Tile& tile, const Demand& demand, const Target& target);

/// What a tiled schedule asks of the device, but for `memory_bytes`.
Load LoadOfTile(const Tile& tile, const std::array<uint32_t, 2>& cover, const Demand& demand,
                const Target& target);

}  // namespace kernlift::schedule
