#pragma once

#include "translator/schedule/cost/estimate.h"

/// What a whole kernel costs in lanes and without them.
namespace kernlift::schedule {

/// Whether the loop may end early because two integers are equal. Neighbours then tell nothing of each
/// other's end.
bool Searches(ir::LoopId loop, const analysis::Structure& kernel);

/// What the kernel function costs each item, if neighbours along the axis are the lanes.
Price PriceAlong(analysis::VariableId axis, const analysis::Survey& survey, const analysis::Ranges& ranges);

/// Whether a CPU device is faster with neighbours along the axis in the lanes of a vector.
bool PaysInLanes(analysis::VariableId axis, const analysis::Survey& survey, const analysis::Ranges& ranges);

}  // namespace kernlift::schedule
