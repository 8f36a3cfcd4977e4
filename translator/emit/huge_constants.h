#pragma once

#include "translator/ir/ir.h"

namespace kernlift::emit {

/// Finds the ints that are made from a constant near the ends of their range, by steps that keep its size.
/// Only such a sum is likely to wrap around and still be a valid index.
///
/// NVIDIA's driver 580 works out one address from another by the difference of such constants, as if nothing
/// had wrapped. It then reads 2^32 elements away, even behind a bounds check.
IdVector<ir::ValueId, bool> FindFollowersOfHugeConstants(const ir::Function& function);

}  // namespace kernlift::emit
