#include <algorithm>
#include <string_view>
#include <utility>

#include "translator/schedule/cut_policies.h"
#include "translator/support/format.h"

namespace kernlift::schedule {
namespace {

/// This much is copied within the caches, for less than a second launch costs.
constexpr uint64_t kCachedBytes = kMiB;

/// What working in place saves copying: only plain arrays can be lent to the device.
uint64_t LendableBytes(const Cutter& cutter) {
  const Binding& binding = cutter.binding();
  uint64_t bytes = 0;
  for (size_t i = 0; i < cutter.BufferCount(); ++i) {
    const BufferSource& source = binding.buffers[i].source;
    if (source.kind != BufferSource::Kind::kElements || binding.shape.nodes[source.node].is_table) continue;
    bytes += cutter.Bytes(i, {cutter.UsedSpan(i)}) + cutter.Bytes(i, {cutter.UseOf(i).Preserved()});
  }
  return bytes;
}

}  // namespace

void CutInPlace(Cutter& cutter) {
  constexpr std::string_view kCheaper =
      "copying the arrays costs less than the short launches in place would";
  const uint64_t saved = LendableBytes(cutter) / cutter.passes();
  if (saved < kBytesPerLaunch) return cutter.Decline(std::string(kCheaper));
  const uint64_t affordable = 1 + (saved - std::min(saved, kCachedBytes)) / kBytesPerLaunch;
  if (!cutter.IsBrief(1)) {
    return cutter.Decline(
        "a work item may run too long to keep the collector waiting, so the arrays are copied, but for "
        "large ones under G1");
  }
  if (cutter.IsBrief(cutter.Items())) {
    RangeSlice& whole = cutter.result().slices.emplace_back(RangeSlice{0, cutter.width()});
    for (size_t i = 0; i < cutter.BufferCount(); ++i)
      whole.windows.push_back(cutter.SharedWindow(i, Placement::kWhole));
    cutter.result().reason = "the device works on the Java arrays themselves, in one short launch";
  } else {
    CutTrial trial = cutter.BestTrial();
    trial.placements = cutter.Uniform(Placement::kWhole);
    const int64_t extent =
        cutter.Widest(trial, [&](int64_t wider) { return cutter.IsBrief(cutter.Items(trial, wider)); });
    if (!cutter.IsBrief(cutter.Items(trial, extent)) ||
        std::cmp_greater(cutter.Size(trial), affordable * extent)) {
      return cutter.Decline(std::string(kCheaper));
    }
    cutter.MakeSlices(trial, extent);
    cutter.result().reason = Format("the device works on the Java arrays themselves, in {}", cutter.Count());
  }
  cutter.result().is_in_place = cutter.result().is_serial = true;
}

}  // namespace kernlift::schedule
