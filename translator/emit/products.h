#pragma once

#include "translator/ir/ir.h"

namespace kernlift::emit {

/// For fast math: gives a sum or difference of floats a copy of its own of a product that others use too. A
/// driver only fuses a product that has one use. Leaves the originals, even if they end up unused.
void RepeatProducts(ir::Function& function);

}  // namespace kernlift::emit
