#pragma once

#include "translator/ir/ir.h"

namespace kernlift::lower {

/// In Java, a work item that sees another's update of an atomic or a volatile field also sees what that one
/// stored before. A GPU keeps that order only with fences, which are too slow to put round every atomic. This
/// sets `Memory::hand_over` where an item may write some memory and then such a signal, and may act on the
/// signal's value and then load that memory. Needs: a simplified module in `Form::kSlots`, with its
/// `kVolatileRead`s.
void MarkHandOvers(ir::Module& module);

}  // namespace kernlift::lower
