#pragma once

#include <cstdint>

#include "translator/ir/ir.h"

namespace kernlift::testing {

struct RandomShape {
  int functions = 4;
  int blocks = 10;
  /// The kernel function has barriers, and branches on its scalar alone.
  bool has_barriers = false;
};

/// A valid scheduled module that ends on every input: any control flow, irreducible included, in the JVM's
/// style, with calls, checks and private cells. Each item folds what it computes into its own int of memory
/// 0. The first check of the kernel function fails for the item whose id is the scalar.
ir::Module RandomModule(uint32_t seed, const RandomShape& shape);

}  // namespace kernlift::testing
