#pragma once

#include <vector>

#include "translator/schedule/framework/transformation.h"

namespace kernlift::schedule {

/// The best few candidates for `launch` in which a producer runs this loop; none if no producer can.
std::vector<Candidate> Distribute(Search& search, const LaunchAnalysis& launch, ir::LoopId loop);

}  // namespace kernlift::schedule
