#pragma once

#include "translator/ir/ir.h"

namespace kernlift::lower {

/// Turns a read and a compare-and-set into one atomic operation, where the new value is the old one plus,
/// minus, and, or or xor another, or their minimum or maximum. That is the run in which no other thread comes
/// between the two, so the loop that would retry goes. It covers `accumulateAndGet` and `updateAndGet`.
/// Needs and gives: an optimised module in `Form::kScalar`.
void FuseAtomicRetries(ir::Module& module);

}  // namespace kernlift::lower
