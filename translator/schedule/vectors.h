#pragma once

#include <string>
#include <variant>

#include "translator/schedule/layout.h"

/// Whole kernels in explicit vectors, for CPU devices.
namespace kernlift::schedule {

/// A layout whose first axis is worth running in `lanes` lanes, or why there is none.
/// Needs: independent work items that cannot fault, in a reducible kernel without calls.
std::variant<Layout, std::string> FindVectorLayout(const analysis::Survey& survey,
                                                   const analysis::Ranges& ranges, const LaunchFacts& facts,
                                                   uint32_t lanes, bool may_permute);

/// Gives each work item `lanes` of the user's along the first axis. Those at the range's edge run one by one.
/// Needs: a kernel function that takes its axes, and that `Widen` accepts.
void RunInLanes(ir::Module& module, const Mapping& mapping, uint32_t lanes);

}  // namespace kernlift::schedule
