#pragma once

#include <vector>

#include "translator/schedule/base/mapping.h"

namespace kernlift::schedule {

/// The fast version of an item, and where it may run.
struct FastItem {
  ir::Function function;
  Mapping mapping;
  Coarsening coarsening;
  bool is_for_interior = false;
  std::vector<ir::MemoryId> blended;  ///< As for `Widen`.
};

/// Writes an entry that gives each work item the fastest version that is right for all of its items: the fast
/// item in lanes, else on a border the kernel function in lanes, else that function for one item at a time.
/// The last also takes over when a check fails in a lane, and raises the fault. Needs: a kernel function that
/// takes its axes, without calls or barriers, and for several lanes what `Widen` needs.
void WriteVersions(ir::Module& module, const FastItem& fast);

}  // namespace kernlift::schedule
