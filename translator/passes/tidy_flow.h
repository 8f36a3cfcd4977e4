#pragma once

#include "translator/ir/ir.h"

namespace kernlift::passes {

/// Leads edges past the blocks whose outcome their arguments decide, turns a branch into selects when both
/// edges have one target and into a check when one only faults, and merges straight lines of blocks. Copies
/// no instruction and makes no loop irreducible. Gives whether it did anything. Needs and gives: reachable
/// blocks only, in reverse postorder.
bool TidyFlow(ir::Function& function);

}  // namespace kernlift::passes
