#pragma once

#include "translator/schedule/transforms/tile/iteration.h"

namespace kernlift::schedule {

/// Whether all that each iteration does is to add the product of two half floats to a float, where one is
/// shared along each axis, and all items have the same iterations.
bool IsProductOfHalves(const analysis::Structure& kernel, const TiledLoop& tiled, const Iteration& body);

}  // namespace kernlift::schedule
