#pragma once

#include "translator/ir/ir.h"

namespace kernlift::passes {

/// Reads a bound such as that of `e < starts[row + 1]` once, before its loop, if the kernel never writes the
/// array. Its checks move with it, since a loop's header runs at least once. Needs: `Form::kScalar`.
void HoistBounds(ir::Module& module);

}  // namespace kernlift::passes
