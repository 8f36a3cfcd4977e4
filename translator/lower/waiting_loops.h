#pragma once

#include "translator/ir/ir.h"

namespace kernlift::lower {

/// A device works on the values that volatile fields and atomics had at the launch, so a loop that waits for
/// a Java thread to change one would never end. This gives a diagnostic for each loop whose end may depend on
/// such a read, and that is not known to end without it.
/// Needs: a simplified module in `Form::kSlots`, with its `kVolatileRead`s.
Diagnostics FindWaitingLoops(const ir::Module& module);

/// Replaces each `kVolatileRead` by its operand.
void EraseVolatileReads(ir::Module& module);

}  // namespace kernlift::lower
