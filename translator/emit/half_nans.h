#pragma once

#include "translator/ir/ir.h"

namespace kernlift::emit {

/// Gives `kAnyNan` to each `kFromHalf` whose result is only calculated with or compared. Java leaves the bits
/// of a calculated NaN open, so the device's own conversion will do there. Changes nothing else.
void RelaxHalfNans(ir::Function& function);

}  // namespace kernlift::emit
