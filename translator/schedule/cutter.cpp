#include "translator/schedule/cutter.h"

#include <numeric>
#include <utility>

#include "translator/analysis/footprint.h"
#include "translator/schedule/planner.h"
#include "translator/support/format.h"

namespace kernlift::schedule {
namespace {

constexpr int64_t kMaxSlices = 4096;
constexpr double kItemsPerUnit = 2048;

}  // namespace

Cutter::Cutter(const Program& program, LaunchFacts facts, const DeviceLimits& device, const Room& room,
               const CutPrograms& programs)
    : program_(program),
      facts_(std::move(facts)),
      device_(device),
      room_(room),
      programs_(programs),
      ranges_(analysis::FindRanges(program.subject().survey, facts_)),
      uses_(analysis::FindFootprint(program.subject().survey, ranges_, facts_.buffer_lengths)) {
  result_.local = facts_.local;
  result_.local_is_derived = facts_.local_is_derived;
  result_.is_oversized = !Fits(Uniform(Placement::kWhole), {}, 1);
}

double Cutter::ItemsToFill() const { return kItemsPerUnit * device_.compute_units; }

Window Cutter::SharedWindow(size_t buffer, Placement placement) const {
  return {placement == Placement::kWhole ? Span{0, facts_.buffer_lengths[buffer]} : UsedSpan(buffer)};
}

std::vector<Window> Cutter::Windows(const CutTrial& trial, const Reach& reach) const {
  std::vector<Window> windows;
  for (size_t buffer = 0; buffer < BufferCount(); ++buffer) {
    const Placement placement = trial.placements[buffer];
    windows.push_back(Varies(placement) ? trial.probe->WindowOf(buffer, placement, reach)
                                        : SharedWindow(buffer, placement));
  }
  return windows;
}

Reach Cutter::TypicalReach(const CutTrial& trial, int64_t extent) const {
  extent = std::min(extent, Size(trial));
  return trial.probe->ReachOf(static_cast<int32_t>((Size(trial) - extent) / 2 / extent * extent),
                              static_cast<int32_t>(extent));
}

uint64_t Cutter::VaryingBytes(const std::vector<Placement>& placements,
                              const std::vector<Window>& windows) const {
  uint64_t bytes = 0;
  for (size_t i = 0; i < BufferCount(); ++i) bytes += Varies(placements[i]) ? Bytes(i, windows[i]) : 0;
  return bytes;
}

bool Cutter::Fits(const std::vector<Placement>& placements, const std::vector<Window>& windows,
                  size_t slices) const {
  uint64_t total = 0;
  for (size_t i = 0; i < BufferCount(); ++i) {
    const bool varies = Varies(placements[i]);
    const uint64_t bytes = Bytes(i, varies ? windows[i] : SharedWindow(i, placements[i]));
    if (bytes > device_.max_buffer_bytes) return false;
    total += varies ? slices * bytes : bytes;
  }
  return total <= room_.memory_bytes;
}

Placement Cutter::Place(size_t buffer, const SliceProbe& probe, const Reach& reach) const {
  if (room_.Keeps(buffer)) return Placement::kWhole;
  const uint64_t used = Bytes(buffer, {UsedSpan(buffer)});
  const uint64_t span = Bytes(buffer, probe.WindowOf(buffer, Placement::kSpan, reach));
  if (!result_.is_oversized) return 4 * span < used ? Placement::kSpan : Placement::kWhole;
  const uint64_t small = std::min(device_.max_buffer_bytes, room_.memory_bytes / 16);
  if (used > small && 2 * Bytes(buffer, probe.WindowOf(buffer, Placement::kPieces, reach)) < span) {
    return Placement::kPieces;
  }
  if (4 * span < (used > small ? 3 : 1) * used) return Placement::kSpan;
  return LengthOf(UsedSpan(buffer)) < facts_.buffer_lengths[buffer] ? Placement::kTrimmed : Placement::kWhole;
}

CutTrial Cutter::Try(std::shared_ptr<const SliceProbe> probe, int64_t stride) const {
  CutTrial trial{std::move(probe)};
  trial.narrowest = trial.unit = std::lcm(stride, int64_t{facts_.local.at(trial.probe->dimension())});
  while (trial.narrowest * kMaxSlices < Size(trial)) trial.narrowest *= 2;
  const Reach reach = TypicalReach(trial, trial.narrowest);
  for (size_t i = 0; i < BufferCount(); ++i) trial.placements.push_back(Place(i, *trial.probe, reach));
  const std::vector<Window> windows = Windows(trial, reach);
  for (size_t i = 0; i < BufferCount(); ++i) trial.bytes += Bytes(i, windows[i]);
  return trial;
}

CutTrial Cutter::BestTrial() const {
  std::vector<CutTrial> trials;
  for (int dimension = facts_.dimensions; dimension-- > 0;) {
    std::vector<int64_t> strides;
    for (const analysis::Axis& axis : ranges_.grid.axes()) {
      if (axis.dimension == dimension) strides.push_back(axis.stride);
    }
    if (strides.empty() && (dimension > 0 || !trials.empty())) continue;
    if (strides.empty()) strides.push_back(1);
    std::ranges::sort(strides, std::greater());
    const auto probe = std::make_shared<const SliceProbe>(programs_({dimension}), dimension, facts_);
    for (const int64_t stride : strides) trials.push_back(Try(probe, stride));
  }
  const uint64_t least = std::ranges::min_element(trials, {}, &CutTrial::bytes)->bytes;
  const uint64_t slack = std::min({kSliceBytes / 8, device_.max_buffer_bytes / 8, room_.memory_bytes / 32});
  return *std::ranges::find_if(trials, [&](const CutTrial& trial) { return trial.bytes <= least + slack; });
}

std::optional<Span> Cutter::AddSlices(const CutTrial& trial, const Cut& cut, Span ids) {
  RangeSlice slice{static_cast<int32_t>(ids.begin), static_cast<int32_t>(LengthOf(ids))};
  const Reach reach = trial.probe->ReachOf(slice.origin, slice.extent);
  slice.windows = Windows(trial, reach);
  if (!result_.is_oversized || Fits(trial.placements, slice.windows, 1)) {
    slice.scalars = trial.probe->ScalarsFor(slice, reach, cut);
    result_.slices.push_back(std::move(slice));
    return std::nullopt;
  }
  if (slice.extent <= trial.unit || std::ssize(result_.slices) > 2 * kMaxSlices) return ids;
  const int64_t middle = ids.begin + (slice.extent + trial.unit - 1) / trial.unit / 2 * trial.unit;
  const std::optional<Span> misfit = AddSlices(trial, cut, {ids.begin, middle});
  return misfit ? misfit : AddSlices(trial, cut, {middle, ids.end});
}

std::optional<Span> Cutter::MakeSlices(const CutTrial& trial, int64_t extent) {
  const Cut cut = trial.probe->CutFor(trial.placements);
  result_.slices.clear();
  for (int64_t origin = 0; origin < Size(trial); origin += extent) {
    if (auto misfit = AddSlices(trial, cut, {origin, std::min(origin + extent, Size(trial))})) return misfit;
  }
  result_.program = programs_(cut);
  result_.dimension = cut.dimension;
  result_.uses = uses_;
  result_.is_shared.clear();
  for (size_t i = 0; i < BufferCount(); ++i) {
    result_.is_shared.push_back(!Varies(trial.placements[i]));
    BufferUse& use = result_.uses[i];
    if (trial.placements[i] != Placement::kTrimmed) continue;
    const int64_t shift = -UsedSpan(i).begin;
    for (Span* span : {&use.read, &use.written}) *span = Shifted(*span, shift);
    for (AtomicSpan& atomic : use.atomics) atomic.span = Shifted(atomic.span, shift);
  }
  return std::nullopt;
}

bool Cutter::IsEntangled(size_t buffer) const {
  return !result_.is_shared[buffer] && !uses_[buffer].written.empty() &&
         WindowsOverlap(result_.slices, buffer);
}

std::string Cutter::Count() const {
  if (result_.slices.size() == 1) return "one slice, with only the parts in use";
  return Format("{} slices of {} along getGlobalId({})", result_.slices.size(),
                std::ranges::max(result_.slices, {}, &RangeSlice::extent).extent, result_.dimension);
}

void Cutter::Decline(std::string reason) {
  result_.slices.clear();
  result_.program = nullptr;
  result_.reason = std::move(reason);
}

}  // namespace kernlift::schedule
