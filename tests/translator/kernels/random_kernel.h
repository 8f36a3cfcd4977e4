#pragma once

#include <cstdint>

#include "translator/ir/ir.h"
#include "translator/types/launch.h"

namespace kernlift::testing {

struct RandomKernel {
  ir::Module module;
  LaunchFacts facts;
};

/// Integer arithmetic, branches and loops around accesses whose indices are near the arrays' ends, on a small
/// range. It may fault, race, wrap around or never end.
RandomKernel WildKernel(uint32_t seed);

/// The same kinds of statement, with early exits, in work items that are independent, end, and cannot fault.
RandomKernel TameKernel(uint32_t seed);

}  // namespace kernlift::testing
