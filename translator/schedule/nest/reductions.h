#pragma once

#include <optional>
#include <string>

#include "translator/schedule/nest/counted_loop.h"

namespace kernlift::schedule {

/// The operation with which a loop folds values into one parameter of its header, if it does nothing else
/// with that parameter. It is commutative, and associative but for the rounding of a float sum. Subtracting
/// counts as adding, and an int's `if (x > top) top = x` as a maximum.
std::optional<ir::Op> FindReduction(const analysis::Structure& kernel, const CountedLoop& loop,
                                    size_t parameter);

/// Why the loop's state cannot be folded in parts; empty if it can.
std::string ObstacleToReordering(const LaunchAnalysis& launch, const CountedLoop& loop);

/// The value that such an operation leaves every other unchanged with.
ir::ValueId IdentityOf(Writer& code, ir::Op op, ir::Type type);

}  // namespace kernlift::schedule
