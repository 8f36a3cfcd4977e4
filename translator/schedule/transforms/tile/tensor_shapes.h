#pragma once

#include <vector>

#include "translator/schedule/transforms/tile/find.h"

/// The tiles for tensor cores, and what they ask of a device.
namespace kernlift::schedule {

std::vector<Tile> TensorTiles(const Demand& demand, const LaunchFacts& facts, const Target& target);

Load LoadOfTensorTile(const Tile& tile, const Demand& demand, const Target& target);

}  // namespace kernlift::schedule
