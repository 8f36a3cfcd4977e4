#pragma once

#include "translator/ir/ir.h"

namespace kernlift::passes {

/// Replaces each value by the simplest equal one that is at hand, and settles the branches and checks whose
/// conditions are known. `is_written` tells the memories whose loads cannot be shared. Gives whether it did
/// anything. Needs and gives: reachable blocks only, in reverse postorder. Leaves unused values and
/// parameters in place.
bool FoldValues(ir::Function& function, const IdVector<ir::MemoryId, bool>& is_written);

}  // namespace kernlift::passes
