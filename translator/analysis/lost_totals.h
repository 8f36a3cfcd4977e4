#pragma once

#include "translator/ir/ir.h"

namespace kernlift::analysis {

/// A warning if the work items only accumulate in `field`, which is their private copy of one of the kernel's
/// fields: what they read of it goes nowhere but back into it, as in `sum += x[i]`. Nobody sees the result. A
/// scratch field differs in that its value is used. Needs: a module whose dead stores are still there.
Diagnostics FindLostTotal(const ir::Module& module, ir::MemoryId field);

}  // namespace kernlift::analysis
