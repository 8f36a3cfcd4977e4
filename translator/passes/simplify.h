#pragma once

#include "translator/ir/ir.h"

namespace kernlift::passes {

/// Folds values, tidies control flow and removes dead code until little is left to gain. No result changes by
/// a bit. Needs: any form after `Form::kObjects`. Gives: reachable blocks only, in reverse postorder; each
/// value without operands once, in the entry block; constants as right operands. Renumbers functions, blocks
/// and values. Leaves memories, scalars, sites and locations alone.
void Simplify(ir::Module& module);

/// Sets the entry of each memory that the function itself stores to or updates.
void MarkWritten(const ir::Function& function, IdVector<ir::MemoryId, bool>& is_written);

}  // namespace kernlift::passes
