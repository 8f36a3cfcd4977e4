#include <algorithm>

#include "translator/partition/policies.h"
#include "translator/support/format.h"

namespace kernlift::partition {
namespace {

uint64_t VaryingTraffic(const Partitioner& partitioner, const Partition& partition) {
  uint64_t bytes = 0;
  for (size_t i = 0; i < partitioner.BufferCount(); ++i) {
    if (Varies(partition.coverages[i]))
      bytes += partitioner.Bytes(i, {partitioner.UseOf(i).read}) +
               partitioner.Bytes(i, {partitioner.UseOf(i).written});
  }
  return bytes;
}

/// Lets the buffers stay whole whose windows meet where they are written, or would be copied in many times.
/// So do flags, which must be read before all that they may announce. Says whether there were any.
bool KeepOverlappingWhole(const Partitioner& partitioner, Partition& partition) {
  bool has_changed = false;
  for (size_t i = 0; i < partitioner.BufferCount(); ++i) {
    if (!Varies(partition.coverages[i])) continue;
    uint64_t copied = 0;
    for (const RangeSlice& slice : partitioner.result().slices)
      copied += partitioner.Bytes(i, slice.windows[i]);
    if (!partitioner.IsEntangled(i) && !partitioner.binding().buffers[i].holds_flags &&
        4 * copied <= 5 * partitioner.Bytes(i, {partitioner.UsedSpan(i)}))
      continue;
    partition.coverages[i] = Coverage::kWhole;
    has_changed = true;
  }
  return has_changed;
}

}  // namespace

void PartitionToOverlap(Partitioner& partitioner) {
  if (partitioner.passes() > 1) return partitioner.Decline("the data stays on the device for all the passes");
  if (partitioner.MayRunAgain())
    return partitioner.Decline("no result may reach Java while the launch may have to run again");
  if (partitioner.Items() < 2 * partitioner.ItemsToFill()) {
    return partitioner.Decline("half of the work items would leave the device partly idle");
  }
  Partition partition = partitioner.BestPartition();
  do {
    if (VaryingTraffic(partitioner, partition) < partitioner.tuning().fewest_bytes) {
      return partitioner.Decline(
          "too little of the data belongs to one part of the range for overlapping to gain");
    }
    const uint64_t wanted = std::min(partitioner.tuning().slice_bytes,
                                     VaryingTraffic(partitioner, partition) / partitioner.tuning().slices);
    partitioner.MakeSlices(partition, partitioner.Widest(partition, [&](int64_t wider) {
      return partitioner.Items(partition, wider / 2) < partitioner.ItemsToFill() ||
             partitioner.VaryingBytes(
                 partition.coverages,
                 partitioner.Windows(partition, partitioner.TypicalReach(partition, wider))) <= wanted;
    }));
  } while (KeepOverlappingWhole(partitioner, partition));
  partitioner.result().reason = Format("copies overlap the work, in {}", partitioner.Count());
}

}  // namespace kernlift::partition
