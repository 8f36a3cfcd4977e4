#pragma once

#include "translator/ir/ir.h"

namespace kernlift::lower {

/// In Java, all threads agree on one order of the *synchronising* accesses, which are those to atomics and
/// volatile fields. A thread that sees another's such write also sees all that the other did before it. A GPU
/// keeps these promises only with fences, which are too slow to put round every atomic. This sets
/// `Memory::hand_over` where work items could tell that they are missing. Needs: an optimised module in
/// `Form::kScalar`.
void MarkHandOvers(ir::Module& module);

}  // namespace kernlift::lower
