#pragma once

#include "translator/analysis/ranges.h"

namespace kernlift::analysis {

/// Finds how a launch's atomic updates of one buffer can be merged with those that other threads make while
/// it runs, and puts that in `use`. Needs: a `use` whose spans are known.
void FindAtomicUse(const Survey& survey, const Ranges& ranges, ir::MemoryId buffer, BufferUse& use);

}  // namespace kernlift::analysis
