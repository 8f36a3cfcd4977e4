#pragma once

#include "translator/ir/ir.h"

namespace kernlift::emit {

/// The immediate of a `kConvert` to an integer whose operand is no NaN, and lies within the integer's range.
inline constexpr int64_t kInRange = 1;

/// Gives `kInRange` to the conversions of floats that are computed from constants and small integers, such as
/// a weighted sum of bytes. C's own conversion then gives Java's result. Changes nothing else.
void MarkSafeConversions(const ir::Module& module, ir::Function& function);

}  // namespace kernlift::emit
