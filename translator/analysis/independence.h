#pragma once

#include "translator/analysis/ranges.h"

namespace kernlift::analysis {

/// A write whose element another work item of the same pass may read or write. Nothing if there is provably
/// none, so that the items may run in any order and grouping.
const Access* FindOverlap(const Ranges& ranges);

}  // namespace kernlift::analysis
