#pragma once

#include "translator/schedule/base/launch_analysis.h"

/// How often a block runs, where the branches before it follow from the ids or from a counter.
namespace kernlift::schedule {

/// About the share of a launch's items that pass the tests of their ids before the block, as in `if (j <=
/// i)`.
double EnteringShare(const LaunchAnalysis& launch, ir::BlockId block);

/// The share of a loop's iterations that pass tests such as `(k & 31) == 31` before the block.
double PeriodicShare(const analysis::Structure& kernel, ir::BlockId block);

}  // namespace kernlift::schedule
