#pragma once

#include "translator/ir/ir.h"

namespace kernlift::emit {

/// Recomputes each index of the form `x + C`, with C positive, beside its access and as a sum that does not
/// wrap. That holds there, since a wrapped sum would be negative; and it lets drivers fold C into the address
/// and merge neighbouring accesses. Drops the pure instructions that end up unused, and empties unreachable
/// blocks.
void ExposeOffsets(ir::Function& function);

}  // namespace kernlift::emit
