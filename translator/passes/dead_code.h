#pragma once

#include "translator/ir/ir.h"

namespace kernlift::passes {

/// Removes the instructions, block parameters, function parameters and function results that no effect or
/// branch depends on. Gives which functions it changed. A call stays if its callee has an effect or a loop.
/// Needs: reachable blocks only, in reverse postorder. Leaves edges alone. The functions that the kernel does
/// not reach, before or afterwards, must be dropped unread.
IdVector<ir::FunctionId, bool> RemoveDeadCode(ir::Module& module);

}  // namespace kernlift::passes
