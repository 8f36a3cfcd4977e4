#pragma once

#include <vector>

#include "translator/schedule/transforms/tile/find.h"
#include "translator/schedule/transforms/tile/iteration.h"

/// The loops that tensor cores can run, and their tiles.
namespace kernlift::schedule {

/// Whether all that each iteration does is to add the product of two half floats to a float, where one is
/// shared along each axis, and all items have the same iterations.
bool IsProductOfHalves(const analysis::Structure& kernel, const TiledLoop& tiled, const Iteration& body);

std::vector<Tile> TensorTiles(const Demand& demand, const LaunchFacts& facts, const Target& target);

Load LoadOfTensorTile(const Tile& tile, const Demand& demand, const Target& target);

}  // namespace kernlift::schedule
