#pragma once

#include "translator/ir/ir.h"

namespace kernlift::lower {

/// A launch cannot bound a length that went round a loop or through an object, as in `row = row.clone()`.
/// Where such a length can only be a constant or that of another new array, this reserves room for those
/// instead. Needs: a simplified module whose `kReserve`s are all in the kernel function. Changes only those.
void ReserveCopiedLengthsAtSource(ir::Module& module);

}  // namespace kernlift::lower
