#pragma once

#include <string>
#include <variant>

#include "translator/schedule/layout.h"

/// Whole kernels in explicit vectors.
namespace kernlift::schedule {

/// A layout whose first axis is worth running in `lanes` lanes, or why there is none.
/// Needs: independent work items that cannot fault, in a reducible kernel without calls.
std::variant<Layout, std::string> FindVectorLayout(const analysis::Survey& survey,
                                                   const analysis::Ranges& ranges, const LaunchFacts& facts,
                                                   uint32_t lanes, bool may_permute);

/// Whether the kernel does so little with each element that a GPU's work item needs several of the user's to
/// keep enough loads in flight. Needs the same.
bool IsStreaming(const analysis::Survey& survey);

/// Gives each work item `lanes` of the user's along the first axis, `stride` apart; a stride above 1 is the
/// group's width. Those at the range's edge run one by one. Needs: a kernel function that takes its axes, and
/// that `Widen` accepts.
void RunInLanes(ir::Module& module, const Mapping& mapping, uint32_t lanes, uint32_t stride);

}  // namespace kernlift::schedule
