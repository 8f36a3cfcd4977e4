#pragma once

#include "translator/analysis/ranges.h"

namespace kernlift::analysis {

/// A write whose element another work item of the same pass may read or write, unless both do so atomically.
/// Nothing if there is provably none. It looks at one memory, or at all.
const Access* FindOverlap(const Ranges& ranges, ir::MemoryId only = kNo<ir::MemoryId>);

}  // namespace kernlift::analysis
