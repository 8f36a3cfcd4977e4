#pragma once

#include <vector>

#include "translator/schedule/lanes.h"

namespace kernlift::schedule {

/// Makes a function that does what `lanes` calls of `function` do, in step, with one lane of each vector for
/// each call. Where the calls part ways, both ways run under masks. Only varying parameters become vectors;
/// all results do. Needs: reducible control flow; no calls, checks, atomics or barriers; global memory only;
/// and calls that do not depend on one another.
ir::Function Widen(const ir::Function& function, const std::vector<Spread>& parameters, uint32_t lanes);

}  // namespace kernlift::schedule
