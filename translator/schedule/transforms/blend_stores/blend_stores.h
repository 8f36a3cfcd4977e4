#pragma once

#include <vector>

#include "translator/schedule/schedule.h"
#include "translator/schedule/base/launch_analysis.h"

namespace kernlift::schedule {

/// The arrays in which a CPU's lanes may store a whole vector although only some of them run, the others
/// putting back what they found. Every item of the interior has an element of its own there, whether or not
/// it gets to its store, and that element is within what the launch may write.
std::vector<ir::MemoryId> FindBlended(const LaunchAnalysis& at, const Schedule& schedule);

}  // namespace kernlift::schedule
