#pragma once

#include <set>
#include <vector>

#include "translator/ir/ir.h"
#include "translator/lower/recursion/frames.h"
#include "translator/lower/recursion/ref_pools.h"

namespace kernlift::lower {

/// Functions that call one another.
struct Recursion {
  std::set<ir::FunctionId> members;
  std::vector<ir::FunctionId> entries;  ///< The members that other functions call.
  RefPools held;                        ///< The refs whose slots their frames must keep taken.
  ir::SiteId too_deep{};
};

struct MergedCycle {
  ir::FunctionId function{};
  uint32_t depth = 0;  ///< How many calls of members may be active at once.
};

/// Adds a function that runs all the members in one loop. A call among them stores in a frame where to go on
/// and what is still needed there, and a return loads that. The entries then only call the new function, and
/// nothing calls the other members. Needs: members without unreachable blocks.
MergedCycle MergeCycle(ir::Module& module, const Recursion& recursion, Frames& frames,
                       const IdVector<PoolId, Pool>& pools);

}  // namespace kernlift::lower
