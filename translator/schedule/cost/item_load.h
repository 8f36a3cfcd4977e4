#pragma once

#include "translator/schedule/cost/estimate.h"
#include "translator/schedule/cost/loop_nest.h"

namespace kernlift::schedule {

/// What a nest that runs its items one by one, or in lanes, asks of the device, but for `memory_bytes`. Every
/// branch counts as taken, and functions that the kernel calls count for nothing.
Load LoadOfItems(const LoopNest& nest);

}  // namespace kernlift::schedule
