#pragma once

#include <vector>

#include "translator/analysis/survey.h"
#include "translator/types/launch.h"

namespace kernlift::analysis {

/// The int arrays that the kernel never writes, and whose elements feed a check, or the bound of a loop
/// around one. An element that only passes through a mask, or only picks a branch, does not count.
std::vector<IndexArray> FindIndexArrays(const Survey& survey);

/// Widens the range of an index array's elements to the nearest bounds that its checks can tell apart. So
/// launches with other indices of the same kind have the same facts, and share a plan.
IntRange Coarsen(IntRange range, const IndexArray& array, const LaunchFacts& facts);

}  // namespace kernlift::analysis
