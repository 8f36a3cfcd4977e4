#pragma once

#include "translator/schedule/base/launch_analysis.h"
#include "translator/schedule/transforms/tile/tiled_loop.h"

namespace kernlift::schedule {

/// How the workers of a cooperative reduction best read the loop's operands, with no more than `longest`
/// iterations in a run. `words` are the launch's, with those that the tiled loop reads.
Runs FindRuns(const LaunchAnalysis& launch, const TiledLoop& tiled, const std::vector<int32_t>& words,
              uint32_t longest);

}  // namespace kernlift::schedule
