#include <algorithm>

#include "translator/schedule/cut_policies.h"
#include "translator/support/format.h"

namespace kernlift::schedule {
namespace {

/// It aims for this many slices, since the first and last overlap little.
constexpr uint64_t kOverlapSlices = 8;

uint64_t VaryingTraffic(const Cutter& cutter, const CutTrial& trial) {
  uint64_t bytes = 0;
  for (size_t i = 0; i < cutter.BufferCount(); ++i) {
    if (Varies(trial.placements[i]))
      bytes += cutter.Bytes(i, {cutter.UseOf(i).read}) + cutter.Bytes(i, {cutter.UseOf(i).written});
  }
  return bytes;
}

/// Lets the buffers stay whole whose windows meet where they are written, or would be copied in many times.
/// Says whether there were any.
bool KeepOverlappingWhole(const Cutter& cutter, CutTrial& trial) {
  bool has_changed = false;
  for (size_t i = 0; i < cutter.BufferCount(); ++i) {
    if (!Varies(trial.placements[i])) continue;
    uint64_t copied = 0;
    for (const RangeSlice& slice : cutter.result().slices) copied += cutter.Bytes(i, slice.windows[i]);
    if (!cutter.IsEntangled(i) && 4 * copied <= 5 * cutter.Bytes(i, {cutter.UsedSpan(i)})) continue;
    trial.placements[i] = Placement::kWhole;
    has_changed = true;
  }
  return has_changed;
}

}  // namespace

void CutToOverlap(Cutter& cutter) {
  if (cutter.passes() > 1) return cutter.Decline("the data stays on the device for all the passes");
  if (cutter.MayRunAgain())
    return cutter.Decline("no result may reach Java while the launch may have to run again");
  if (cutter.Items() < 2 * cutter.ItemsToFill()) {
    return cutter.Decline("half of the work items would leave the device partly idle");
  }
  CutTrial trial = cutter.BestTrial();
  do {
    if (VaryingTraffic(cutter, trial) < kOverlapBytes) {
      return cutter.Decline(
          "too little of the data belongs to one part of the range for overlapping to gain");
    }
    const uint64_t wanted = std::min(kSliceBytes, VaryingTraffic(cutter, trial) / kOverlapSlices);
    cutter.MakeSlices(trial, cutter.Widest(trial, [&](int64_t wider) {
      return cutter.Items(trial, wider / 2) < cutter.ItemsToFill() ||
             cutter.VaryingBytes(trial.placements,
                                 cutter.Windows(trial, cutter.TypicalReach(trial, wider))) <= wanted;
    }));
  } while (KeepOverlappingWhole(cutter, trial));
  cutter.result().reason = Format("copies overlap the work, in {}", cutter.Count());
}

}  // namespace kernlift::schedule
