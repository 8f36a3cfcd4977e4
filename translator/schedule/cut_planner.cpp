#include "translator/schedule/cut_planner.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "translator/analysis/duration.h"
#include "translator/analysis/footprint.h"
#include "translator/api/codes.h"
#include "translator/schedule/capabilities.h"
#include "translator/schedule/groups.h"
#include "translator/schedule/planner.h"
#include "translator/schedule/windows.h"
#include "translator/support/format.h"

namespace kernlift::schedule {
namespace {

constexpr uint64_t kMiB = 1 << 20;
constexpr int64_t kMaxSlices = 4096;
/// One slice's copies should fit a queue's staging memory, so that queueing them never waits.
constexpr uint64_t kSliceBytes = 24 * kMiB;
/// Overlapping needs this much to copy. It aims for this many slices, since the first and last overlap
/// little.
constexpr uint64_t kOverlapBytes = 32 * kMiB;
constexpr uint64_t kOverlapSlices = 8;
/// Fewer work items than this for each compute unit leave a GPU partly idle.
constexpr double kItemsPerUnit = 2048;
/// The collector waits for a kernel that works in place, so a slice may last this many of `LongestItem`'s
/// steps.
constexpr double kStepsInPlace = 40e6;
/// A container may have far fewer cores than the device reports.
constexpr uint32_t kCertainCores = 8;
/// A launch in place costs about as much as copying this.
constexpr uint64_t kBytesPerLaunch = 256 << 10;
/// This much is copied within the caches, for less than a second launch costs.
constexpr uint64_t kCachedBytes = kMiB;

/// One way to cut the range, as its narrowest slices would be.
struct Trial {
  std::shared_ptr<const SliceProbe> probe;
  int64_t unit = 1;       ///< Every slice starts at a multiple of it.
  int64_t narrowest = 1;  ///< Of the slices that cover the range; a few may be split further.
  std::vector<Placement> placements;
  uint64_t bytes = 0;  ///< On the device for one such slice.
};

class SlicePlanner {
 public:
  SlicePlanner(const Program& program, LaunchFacts facts, const DeviceLimits& device, const Room& room,
               const CutPrograms& programs)
      : program_(program),
        survey_(program.subject().survey),
        facts_(std::move(facts)),
        device_(device),
        room_(room),
        programs_(programs),
        ranges_(analysis::FindRanges(survey_, facts_)),
        uses_(analysis::FindFootprint(ranges_, facts_.buffer_lengths)),
        item_steps_(analysis::LongestItem(survey_, ranges_)) {}

  Slicing Run() {
    result_.local = facts_.local;
    result_.local_is_derived = facts_.local_is_derived;
    for (const BufferUse& use : uses_) result_.buffers.push_back({.use = use});
    result_.is_oversized = !Fits(Uniform(Placement::kWhole), {}, 1);
    if (result_.is_oversized) {
      MakeFit();
    } else if (room_.transport == Room::Transport::kInPlace) {
      WorkInPlace();
    } else if (room_.transport == Room::Transport::kOverlapped) {
      Overlap();
    } else {
      result_.reason = "the data fits the device, and overlapping is switched off or would not help there";
    }
    return std::move(result_);
  }

 private:
  size_t BufferCount() const { return uses_.size(); }
  std::vector<Placement> Uniform(Placement placement) const { return std::vector(BufferCount(), placement); }
  Span UsedSpan(size_t buffer) const { return Hull(uses_[buffer].read, uses_[buffer].written); }
  uint64_t Bytes(size_t buffer, const Window& window) const {
    return room_.Keeps(buffer) ? 0 : LengthOf(window) * SizeOf(program_.binding().buffers[buffer].element);
  }
  int64_t Size(const Trial& trial) const { return facts_.global.at(trial.probe->dimension()); }
  double Items() const { return ItemsOf(facts_); }
  double Items(const Trial& trial, int64_t extent) const {
    return Items() * static_cast<double>(extent) / static_cast<double>(Size(trial));
  }

  Window SharedWindow(size_t buffer, Placement placement) const {
    return {placement == Placement::kWhole ? Span{0, facts_.buffer_lengths[buffer]} : UsedSpan(buffer)};
  }

  std::vector<Window> Windows(const Trial& trial, const Reach& reach) const {
    std::vector<Window> windows;
    for (size_t buffer = 0; buffer < BufferCount(); ++buffer) {
      const Placement placement = trial.placements[buffer];
      windows.push_back(Varies(placement) ? trial.probe->WindowOf(buffer, placement, reach)
                                          : SharedWindow(buffer, placement));
    }
    return windows;
  }

  /// A slice in the middle stands for all: those at the edges touch no more.
  Reach TypicalReach(const Trial& trial, int64_t extent) const {
    extent = std::min(extent, Size(trial));
    return trial.probe->ReachOf(static_cast<int32_t>((Size(trial) - extent) / 2 / extent * extent),
                                static_cast<int32_t>(extent));
  }

  uint64_t VaryingBytes(const std::vector<Placement>& placements, const std::vector<Window>& windows) const {
    uint64_t bytes = 0;
    for (size_t i = 0; i < BufferCount(); ++i) bytes += Varies(placements[i]) ? Bytes(i, windows[i]) : 0;
    return bytes;
  }

  bool Fits(const std::vector<Placement>& placements, const std::vector<Window>& windows,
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

  Placement Place(size_t buffer, const SliceProbe& probe, const Reach& reach) const {
    if (room_.Keeps(buffer)) return Placement::kWhole;
    const uint64_t used = Bytes(buffer, {UsedSpan(buffer)});
    const uint64_t span = Bytes(buffer, probe.WindowOf(buffer, Placement::kSpan, reach));
    if (!result_.is_oversized) return 4 * span < used ? Placement::kSpan : Placement::kWhole;
    const uint64_t small = std::min(device_.max_buffer_bytes, room_.memory_bytes / 16);
    if (used > small && 2 * Bytes(buffer, probe.WindowOf(buffer, Placement::kPieces, reach)) < span) {
      return Placement::kPieces;
    }
    if (4 * span < (used > small ? 3 : 1) * used) return Placement::kSpan;
    return LengthOf(UsedSpan(buffer)) < facts_.buffer_lengths[buffer] ? Placement::kTrimmed
                                                                      : Placement::kWhole;
  }

  /// Slices are a multiple of `stride` wide.
  Trial Try(std::shared_ptr<const SliceProbe> probe, int64_t stride) const {
    Trial trial{std::move(probe)};
    trial.narrowest = trial.unit = std::lcm(stride, int64_t{facts_.local.at(trial.probe->dimension())});
    while (trial.narrowest * kMaxSlices < Size(trial)) trial.narrowest *= 2;
    const Reach reach = TypicalReach(trial, trial.narrowest);
    for (size_t i = 0; i < BufferCount(); ++i) trial.placements.push_back(Place(i, *trial.probe, reach));
    const std::vector<Window> windows = Windows(trial, reach);
    for (size_t i = 0; i < BufferCount(); ++i) trial.bytes += Bytes(i, windows[i]);
    return trial;
  }

  /// The cut that needs the least memory; among near equals the outermost, which disturbs a schedule least.
  Trial BestTrial() const {
    std::vector<Trial> trials;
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
    const uint64_t least = std::ranges::min_element(trials, {}, &Trial::bytes)->bytes;
    const uint64_t slack = std::min({kSliceBytes / 8, device_.max_buffer_bytes / 8, room_.memory_bytes / 32});
    return *std::ranges::find_if(trials, [&](const Trial& trial) { return trial.bytes <= least + slack; });
  }

  /// The narrowest extent, doubled for as long as `allows` the result.
  template <typename Allows>
  int64_t Widest(const Trial& trial, Allows allows) const {
    int64_t extent = trial.narrowest;
    while (extent < Size(trial) && allows(2 * extent)) extent *= 2;
    return extent;
  }

  /// Adds the ids as one slice, or in halves where one is too large, as at the edge of a stencil that wraps
  /// round. Gives the ids that fit in no way, if there are any.
  std::optional<Span> AddSlices(const Trial& trial, const Cut& cut, Span ids) {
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

  std::optional<Span> MakeSlices(const Trial& trial, int64_t extent) {
    const Cut cut = trial.probe->CutFor(trial.placements);
    result_.slices.clear();
    for (int64_t origin = 0; origin < Size(trial); origin += extent) {
      if (auto misfit = AddSlices(trial, cut, {origin, std::min(origin + extent, Size(trial))}))
        return misfit;
    }
    result_.program = programs_(cut);
    result_.dimension = cut.dimension;
    for (size_t i = 0; i < BufferCount(); ++i) {
      Slicing::Buffer& buffer = result_.buffers[i] = {!Varies(trial.placements[i]), uses_[i]};
      if (trial.placements[i] != Placement::kTrimmed) continue;
      for (Span* span : {&buffer.use.read, &buffer.use.written}) {
        *span = {span->begin - UsedSpan(i).begin, span->end - UsedSpan(i).begin};
      }
    }
    return std::nullopt;
  }

  /// Whether a slice may use what another writes, through different windows.
  bool IsEntangled(size_t buffer) const {
    return !result_.buffers[buffer].is_shared && !uses_[buffer].written.empty() &&
           WindowsOverlap(result_.slices, buffer);
  }

  bool IsBrief(double items) const {
    if (room_.transport != Room::Transport::kInPlace || !item_steps_) return false;
    // A group runs on one core.
    const double group = 1.0 * facts_.local[0] * facts_.local[1] * facts_.local[2];
    return *item_steps_ * std::max(items / std::min(device_.compute_units, kCertainCores), group) <=
           kStepsInPlace;
  }

  std::string Count() const {
    if (result_.slices.size() == 1) return "one slice, with only the parts in use";
    return Format("{} slices of {} along getGlobalId({})", result_.slices.size(),
                  std::ranges::max(result_.slices, {}, &RangeSlice::extent).extent, result_.dimension);
  }

  void Decline(std::string reason) {
    result_.slices.clear();
    result_.program = nullptr;
    result_.reason = std::move(reason);
  }

  void MakeFit() {
    Trial trial = BestTrial();
    const auto windows = [&](int64_t extent) { return Windows(trial, TypicalReach(trial, extent)); };
    // Where neighbouring slices share much, wider ones copy it less often.
    const uint64_t wanted =
        std::max(kSliceBytes, 4 * VaryingBytes(trial.placements, windows(trial.narrowest)));
    result_.is_in_place = IsBrief(Items(trial, trial.narrowest));
    const int64_t extent = Widest(trial, [&](int64_t wider) {
      const std::vector<Window> typical = windows(wider);
      return Fits(trial.placements, typical, Slicing::kInFlight) &&
             (VaryingBytes(trial.placements, typical) <= wanted ||
              Items(trial, wider) <= kItemsPerUnit * device_.compute_units) &&
             (!result_.is_in_place || IsBrief(Items(trial, wider)));
    });
    std::optional<Span> misfit = MakeSlices(trial, extent);
    if (misfit && std::ranges::count(trial.placements, Placement::kSpan) > 0) {
      std::ranges::replace(trial.placements, Placement::kSpan, Placement::kPieces);
      misfit = MakeSlices(trial, extent);
    }
    if (misfit) return Decline(result_.obstacle.emplace(DescribeObstacle(trial, *misfit)).cause);
    for (const RangeSlice& slice : result_.slices) {
      result_.is_serial |= !Fits(trial.placements, slice.windows, Slicing::kInFlight);
    }
    for (size_t i = 0; i < BufferCount(); ++i) result_.is_serial |= IsEntangled(i);
    result_.reason = Format("the data does not fit the device at once, so it goes through in {}", Count());
  }

  /// Blames the access that reaches furthest in the buffer that a slice needs most of.
  Diagnostic DescribeObstacle(const Trial& trial, Span ids) const {
    const Reach reach =
        trial.probe->ReachOf(static_cast<int32_t>(ids.begin), static_cast<int32_t>(LengthOf(ids)));
    const std::vector<Window> windows = Windows(trial, reach);
    const auto blame = [&](size_t access) {
      const auto buffer = trial.probe->accesses()[access]->As<size_t>();
      return std::pair(Bytes(buffer, windows[buffer]), LengthOf(reach[access]));
    };
    size_t worst = 0;
    for (size_t i = 1; i < reach.size(); ++i) worst = blame(i) > blame(worst) ? i : worst;
    const ir::Instruction& access = *trial.probe->accesses().at(worst);
    return Lack(
        codes::kCannotSlice,
        Format("the launch cannot run in slices that fit the device: even for {:.0f} of its work items, "
               "this {} {} may touch any of the elements {} to {}",
               Items(trial, LengthOf(ids)), access.op == ir::Op::kLoad ? "read of" : "write to",
               program_.binding().buffers[access.As<size_t>()].name, reach[worst].begin,
               reach[worst].end - 1),
        "Keep what one work item touches together, as in a[id * width + k], or split the array over "
        "several launches.",
        ir::PathOf(trial.probe->module(), access.location));
  }

  /// What working in place saves copying: only plain arrays can be lent to the device.
  uint64_t LendableBytes() const {
    const Binding& binding = program_.binding();
    uint64_t bytes = 0;
    for (size_t i = 0; i < BufferCount(); ++i) {
      const BufferSource& source = binding.buffers[i].source;
      if (source.kind != BufferSource::Kind::kElements || binding.shape.nodes[source.node].is_table) continue;
      bytes += Bytes(i, {UsedSpan(i)}) + Bytes(i, {uses_[i].Preserved()});
    }
    return bytes;
  }

  void WorkInPlace() {
    constexpr std::string_view kCheaper =
        "copying the arrays costs less than the short launches in place would";
    const uint64_t saved = LendableBytes() / facts_.passes;
    if (saved < kBytesPerLaunch) return Decline(std::string(kCheaper));
    const uint64_t affordable = 1 + (saved - std::min(saved, kCachedBytes)) / kBytesPerLaunch;
    if (!IsBrief(1)) {
      return Decline(
          "a work item may run too long to keep the collector waiting, so the arrays are copied, but for "
          "large ones under G1");
    }
    if (IsBrief(Items())) {
      RangeSlice& whole = result_.slices.emplace_back(RangeSlice{0, facts_.global[0]});
      for (size_t i = 0; i < BufferCount(); ++i) whole.windows.push_back(SharedWindow(i, Placement::kWhole));
      result_.reason = "the device works on the Java arrays themselves, in one short launch";
    } else {
      Trial trial = BestTrial();
      trial.placements = Uniform(Placement::kWhole);
      const int64_t extent = Widest(trial, [&](int64_t wider) { return IsBrief(Items(trial, wider)); });
      if (!IsBrief(Items(trial, extent)) || std::cmp_greater(Size(trial), affordable * extent)) {
        return Decline(std::string(kCheaper));
      }
      MakeSlices(trial, extent);
      result_.reason = Format("the device works on the Java arrays themselves, in {}", Count());
    }
    result_.is_in_place = result_.is_serial = true;
  }

  uint64_t VaryingTraffic(const Trial& trial) const {
    uint64_t bytes = 0;
    for (size_t i = 0; i < BufferCount(); ++i) {
      if (Varies(trial.placements[i])) bytes += Bytes(i, {uses_[i].read}) + Bytes(i, {uses_[i].written});
    }
    return bytes;
  }

  /// Lets the buffers stay whole whose windows meet where they are written, or would be copied in many times.
  /// Says whether there were any.
  bool KeepOverlappingWhole(Trial& trial) const {
    bool has_changed = false;
    for (size_t i = 0; i < BufferCount(); ++i) {
      if (!Varies(trial.placements[i])) continue;
      uint64_t copied = 0;
      for (const RangeSlice& slice : result_.slices) copied += Bytes(i, slice.windows[i]);
      if (!IsEntangled(i) && 4 * copied <= 5 * Bytes(i, {UsedSpan(i)})) continue;
      trial.placements[i] = Placement::kWhole;
      has_changed = true;
    }
    return has_changed;
  }

  void Overlap() {
    if (facts_.passes > 1) return Decline("the data stays on the device for all the passes");
    if (Items() < 2 * kItemsPerUnit * device_.compute_units) {
      return Decline("half of the work items would leave the device partly idle");
    }
    Trial trial = BestTrial();
    do {
      if (VaryingTraffic(trial) < kOverlapBytes) {
        return Decline("too little of the data belongs to one part of the range for overlapping to gain");
      }
      const uint64_t wanted = std::min(kSliceBytes, VaryingTraffic(trial) / kOverlapSlices);
      MakeSlices(trial, Widest(trial, [&](int64_t wider) {
                   return Items(trial, wider / 2) < kItemsPerUnit * device_.compute_units ||
                          VaryingBytes(trial.placements, Windows(trial, TypicalReach(trial, wider))) <=
                              wanted;
                 }));
    } while (KeepOverlappingWhole(trial));
    result_.reason = Format("copies overlap the work, in {}", Count());
  }

  const Program& program_;
  const analysis::Survey& survey_;
  const LaunchFacts facts_;
  const DeviceLimits& device_;
  const Room& room_;
  const CutPrograms& programs_;
  const analysis::Ranges ranges_;
  const std::vector<BufferUse> uses_;
  const std::optional<double> item_steps_;
  Slicing result_;
};

}  // namespace

uint64_t FewestBytesToSlice(const DeviceLimits& device, const Room& room) {
  const uint64_t fitting = std::min(device.max_buffer_bytes, room.memory_bytes);
  if (room.transport == Room::Transport::kCopies) return fitting;
  // An array that is read and written travels twice.
  return std::min(fitting,
                  (room.transport == Room::Transport::kInPlace ? kBytesPerLaunch : kOverlapBytes) / 2);
}

Slicing PlanSlices(const Program& program, const LaunchFacts& facts, const DeviceLimits& device,
                   const Room& room, const CutPrograms& programs) {
  const analysis::Survey& survey = program.subject().survey;
  if (GlobalAccesses(survey.module).empty()) return {.reason = "the kernel touches no array"};
  // Every slice must have the same groups, where the kernel or the user cares for them.
  LaunchFacts grouped = facts;
  if (survey.observes_groups) {
    const auto local = ObservedGroup(survey, facts, device);
    if (!local) return {.reason = local.errors().front().cause};
    grouped.local = *local;
    grouped.local_is_derived = false;
  } else if (facts.local_is_derived) {
    grouped.local = {1, 1, 1};
  }
  return SlicePlanner(program, std::move(grouped), device, room, programs).Run();
}

}  // namespace kernlift::schedule
