#include <algorithm>
#include <utility>

#include "translator/api/codes.h"
#include "translator/schedule/capabilities.h"
#include "translator/schedule/cut_policies.h"
#include "translator/support/format.h"

namespace kernlift::schedule {
namespace {

/// Blames the access that reaches furthest in the buffer that a slice needs most of.
Diagnostic DescribeMisfit(const Cutter& cutter, const CutTrial& trial, Span ids) {
  const Reach reach =
      trial.probe->ReachOf(static_cast<int32_t>(ids.begin), static_cast<int32_t>(LengthOf(ids)));
  const std::vector<Window> windows = cutter.Windows(trial, reach);
  const auto blame = [&](size_t access) {
    const auto buffer = trial.probe->accesses()[access]->As<size_t>();
    return std::pair(cutter.Bytes(buffer, windows[buffer]), LengthOf(reach[access]));
  };
  size_t worst = 0;
  for (size_t i = 1; i < reach.size(); ++i) worst = blame(i) > blame(worst) ? i : worst;
  const ir::Instruction& access = *trial.probe->accesses().at(worst);
  return Lack(
      codes::kCannotSlice,
      Format("the launch cannot run in slices that fit the device: even for {:.0f} of its work items, "
             "this {} {} may touch any of the elements {} to {}",
             cutter.Items(trial, LengthOf(ids)), access.op == ir::Op::kLoad ? "read of" : "write to",
             cutter.binding().buffers[access.As<size_t>()].name, reach[worst].begin, reach[worst].end - 1),
      "Keep what one work item touches together, as in a[id * width + k], or split the array over "
      "several launches.",
      ir::PathOf(trial.probe->module(), access.location));
}

Diagnostic DescribeRestart(const Binding& binding) {
  if (!binding.waits.empty()) {
    return Lack(
        codes::kCannotSlice,
        "the launch cannot run in slices: this loop may wait for a Java thread, and the launch could not "
        "start again in Java once slices have changed the arrays",
        "Read the volatile or atomic once before the loop, or split the arrays over several launches.",
        binding.waits.begin()->second.path);
  }
  return Lack(
      codes::kCannotSlice,
      "the launch cannot run in slices: it may come to a class that is not initialised yet, and could not "
      "start again once slices have changed the arrays",
      "Use the classes that the kernel names once before the launch, so that they are initialised.", {});
}

}  // namespace

void CutToFit(Cutter& cutter) {
  if (cutter.binding().may_restart)
    return cutter.Decline(cutter.result().obstacle.emplace(DescribeRestart(cutter.binding())).cause);
  CutTrial trial = cutter.BestTrial();
  const auto windows = [&](int64_t extent) {
    return cutter.Windows(trial, cutter.TypicalReach(trial, extent));
  };
  // Where neighbouring slices share much, wider ones copy it less often.
  const uint64_t wanted =
      std::max(kSliceBytes, 4 * cutter.VaryingBytes(trial.placements, windows(trial.narrowest)));
  const int64_t extent = cutter.Widest(trial, [&](int64_t wider) {
    const std::vector<Window> typical = windows(wider);
    return cutter.Fits(trial.placements, typical, Slicing::kInFlight) &&
           (cutter.VaryingBytes(trial.placements, typical) <= wanted ||
            cutter.Items(trial, wider) <= cutter.ItemsToFill());
  });
  std::optional<Span> misfit = cutter.MakeSlices(trial, extent);
  if (misfit && std::ranges::count(trial.placements, Placement::kSpan) > 0) {
    std::ranges::replace(trial.placements, Placement::kSpan, Placement::kPieces);
    misfit = cutter.MakeSlices(trial, extent);
  }
  if (misfit)
    return cutter.Decline(cutter.result().obstacle.emplace(DescribeMisfit(cutter, trial, *misfit)).cause);
  for (const RangeSlice& slice : cutter.result().slices) {
    cutter.result().is_serial |= !cutter.Fits(trial.placements, slice.windows, Slicing::kInFlight);
  }
  for (size_t i = 0; i < cutter.BufferCount(); ++i) cutter.result().is_serial |= cutter.IsEntangled(i);
  cutter.result().reason =
      Format("the data does not fit the device at once, so it goes through in {}", cutter.Count());
}

}  // namespace kernlift::schedule
