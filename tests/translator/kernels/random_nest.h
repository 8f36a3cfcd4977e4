#pragma once

#include <cstdint>

#include "tests/translator/kernels/random_kernel.h"

namespace kernlift::testing {

/// A small nest of the kinds that the scheduler rewrites: sums and searches in loops within loops, loops that
/// store or update rows, and blocks. Loops are spelt in many ways and often have equal lengths. Each item
/// keeps to its own part of the arrays that are written, and may read it again. One kernel in five has an
/// access that fails in the middle.
RandomKernel RandomNest(uint32_t seed);

}  // namespace kernlift::testing
