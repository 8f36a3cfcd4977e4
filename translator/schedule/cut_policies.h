#pragma once

#include "translator/schedule/cutter.h"

/// The two reasons for slicing a launch. Each leaves the slices, or why there are none, in the cutter's
/// result.
namespace kernlift::schedule {

/// Overlapping needs this much to copy.
inline constexpr uint64_t kOverlapBytes = 32 * kMiB;

/// For data that does not fit the device at once. If no slices do either, the result has the obstacle.
void CutToFit(Cutter& cutter);

/// Slices whose copies overlap the work on others.
void CutToOverlap(Cutter& cutter);

}  // namespace kernlift::schedule
