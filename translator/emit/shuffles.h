#pragma once

#include <optional>

#include "translator/ir/ir.h"

namespace kernlift::emit {

/// Finds the vectors that are loaded from a memory of bytes, chars or shorts, and whose lanes are packed into
/// other vectors. Gives the memory's element type for each of them and for those lanes.
IdVector<ir::ValueId, std::optional<Primitive>> FindNarrowShuffles(const ir::Module& module,
                                                                   const ir::Function& function);

}  // namespace kernlift::emit
