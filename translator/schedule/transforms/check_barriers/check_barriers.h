#pragma once

#include <string>

#include "translator/schedule/base/launch_analysis.h"

/// For GPUs: a kernel with barriers and checks keeps its own control flow. A member that faults skips to the
/// barrier that the others are bound for, and there all leave together.
namespace kernlift::schedule {

/// Why a kernel cannot run so; empty if it can.
std::string ObstacleToMeetings(const LaunchAnalysis& launch);

/// Needs: a kernel function that takes its global ids, and has no `ObstacleToMeetings`.
void RunWithMeetings(ir::Module& module);

}  // namespace kernlift::schedule
