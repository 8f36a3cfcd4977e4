#pragma once

#include <vector>

#include "translator/schedule/schedule.h"
#include "translator/schedule/base/launch_analysis.h"

namespace kernlift::schedule {

/// The arrays whose vectors a CPU should store past its caches, which spares it reading each line first. They
/// are only written, from end to end and in long runs, by a launch whose data would not stay in the caches.
std::vector<ir::MemoryId> FindStreamed(const LaunchAnalysis& at, const Schedule& schedule,
                                       const std::vector<BufferUse>& uses);

}  // namespace kernlift::schedule
