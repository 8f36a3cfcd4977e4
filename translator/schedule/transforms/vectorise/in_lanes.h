#pragma once

#include <string>

#include "translator/schedule/framework/transformation.h"

namespace kernlift::schedule {

/// Why several of the user's items cannot run in step in one work item; empty if they can. Vectorisation and
/// thread coarsening both do that.
std::string ObstacleToLanes(const LaunchAnalysis& launch);

/// The open candidate that suits the layout, with its items in these lanes. Its step and its group are still
/// to be given.
Candidate InLanes(const Search& search, const Layout& layout, const Coarsening& coarsening);

}  // namespace kernlift::schedule
