#pragma once

#include <memory>
#include <vector>

#include "translator/schedule/planner.h"

namespace kernlift::schedule {

/// The plans that are most worth timing against `plan`, in case the cost model is wrong about the device.
/// They have the best estimates, but each *family*, of schedules with the same kinds of step, gets its turn.
std::vector<LaunchPlan> FindRivals(const std::shared_ptr<const analysis::Survey>& kernel,
                                   const Request& request, const LaunchPlan& plan);

}  // namespace kernlift::schedule
