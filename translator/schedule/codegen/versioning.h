#pragma once

#include "translator/schedule/variant.h"

namespace kernlift::schedule {

/// Gives each work item the variant's coarsening of the user's items, and the fastest code that is right for all
/// of them: the specialised item in lanes, else on a border the item as written in lanes, else one at a time.
/// The last also takes over when a check fails in a lane, and raises the fault. Needs: a kernel function that
/// takes its axes, without calls or barriers, and for several lanes what `Widen` needs.
void RunInTiers(ir::Module& module, const Variant& variant);

}  // namespace kernlift::schedule
