#pragma once

#include "translator/schedule/schedule.h"
#include "translator/schedule/base/launch_analysis.h"

namespace kernlift::schedule {

/// What a schedule without a tile asks of the device, but for `memory_bytes`. Every branch counts as taken,
/// and functions that the kernel calls count for nothing.
Load LoadOfItems(const Schedule& schedule, const LaunchAnalysis& launch);

}  // namespace kernlift::schedule
