#pragma once

#include "translator/schedule/cost/estimate.h"

/// What a whole kernel costs in lanes and without them.
namespace kernlift::schedule {

/// Whether the loop may end early because two integers are equal. Neighbours then tell nothing of each
/// other's end.
bool Searches(ir::LoopId loop, const analysis::Structure& kernel);

/// What the kernel function costs each item, if neighbours along the axis are the lanes.
Price PriceAlong(analysis::VariableId axis, const analysis::Survey& survey, const analysis::Ranges& ranges,
                 const Costs& costs);

/// Whether a CPU device is faster with neighbours along the axis in the lanes of a vector.
bool PaysInLanes(analysis::VariableId axis, const analysis::Survey& survey, const analysis::Ranges& ranges,
                 const Target& target);

/// The lanes that fill two of the device's vectors, which is enough to hide an operation's latency.
uint32_t ChooseLanes(uint32_t widest_words, const Target& target);
inline uint32_t ChooseLanes(const analysis::Survey& survey, const Target& target) {
  return ChooseLanes(survey.uses_doubles || survey.uses_longs ? 2 : 1, target);
}

}  // namespace kernlift::schedule
