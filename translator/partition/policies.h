#pragma once

#include "translator/partition/partitioner.h"

/// The two reasons for slicing a launch. Each leaves the slices, or why there are none, in the partitioner's
/// result.
namespace kernlift::partition {

/// For data that does not fit the device at once. If no slices do either, the result has the obstacle.
void PartitionToFit(Partitioner& partitioner);

/// Slices whose copies overlap the work on others.
void PartitionToOverlap(Partitioner& partitioner);

}  // namespace kernlift::partition
