#pragma once

#include "translator/ir/ir.h"

namespace kernlift::schedule {

/// Finds the loads of a block that read one element, however differently their indices are computed, and
/// keeps the first. Indices that differ by a constant become sums that a driver folds into the address. It
/// looks through the lanes of vectors. Needs: no calls, atomics or barriers. Leaves unused arithmetic in
/// place.
void ShareLoads(ir::Function& function);

}  // namespace kernlift::schedule
