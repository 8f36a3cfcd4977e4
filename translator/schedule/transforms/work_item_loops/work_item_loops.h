#pragma once

#include <string>
#include <variant>

#include "translator/schedule/base/launch_analysis.h"
#include "translator/schedule/variant.h"

/// For CPU devices: one work item runs a whole group of the user's, as a loop over its members from each
/// barrier to the next.
namespace kernlift::schedule {

/// How a kernel that observes its groups can run so, or why it cannot. `capacities` are those of its
/// memories.
std::variant<WorkItemLoops, std::string> FindMemberLoops(const LaunchAnalysis& launch,
                                                       const IdVector<ir::MemoryId, uint32_t>& capacities);

/// Needs: a kernel function that takes its global ids, and for which `FindMemberLoops` gave `loops`.
/// Gives: a kernel without barriers or local memory, for a launch with a group of one for each of the user's.
void RunMembersInLoops(ir::Module& module, const WorkItemLoops& loops);

}  // namespace kernlift::schedule
