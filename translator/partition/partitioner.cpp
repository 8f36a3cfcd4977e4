#include "translator/partition/partitioner.h"

#include <numeric>
#include <utility>

#include "translator/analysis/footprint.h"
#include "translator/analysis/ranges.h"
#include "translator/schedule/base/groups.h"
#include "translator/support/format.h"
#include "translator/types/shared_reads.h"

namespace kernlift::partition {
namespace {

constexpr int64_t kMaxSlices = 4096;

}  // namespace

Partitioner::Partitioner(const Program& program, LaunchFacts facts, const Target& target, const Room& room,
                         const SlicePrograms& programs)
    : program_(program),
      facts_(std::move(facts)),
      target_(target),
      room_(room),
      programs_(programs),
      ranges_(analysis::FindRanges(*program.survey(), facts_)),
      uses_(analysis::FindFootprint(*program.survey(), ranges_, facts_.buffer_lengths)) {
  result_.local = facts_.local;
  result_.local_is_derived = facts_.local_is_derived;
  result_.is_oversized = !Fits(Uniform(Coverage::kWhole), {}, 1);
}

double Partitioner::ItemsToFill() const { return tuning().items_per_unit * target_.compute_units; }

Window Partitioner::SharedWindow(size_t buffer, Coverage coverage) const {
  return {coverage == Coverage::kWhole ? Span{0, facts_.buffer_lengths[buffer]} : UsedSpan(buffer)};
}

std::vector<Window> Partitioner::Windows(const Partition& partition, const Reach& reach) const {
  std::vector<Window> windows;
  for (size_t buffer = 0; buffer < BufferCount(); ++buffer) {
    const Coverage coverage = partition.coverages[buffer];
    windows.push_back(Varies(coverage) ? partition.probe->WindowOf(buffer, coverage, reach)
                                       : SharedWindow(buffer, coverage));
  }
  return windows;
}

Reach Partitioner::TypicalReach(const Partition& partition, int64_t extent) const {
  extent = std::min(extent, Size(partition));
  return partition.probe->ReachOf(static_cast<int32_t>((Size(partition) - extent) / 2 / extent * extent),
                                  static_cast<int32_t>(extent));
}

uint64_t Partitioner::VaryingBytes(const std::vector<Coverage>& coverages,
                                   const std::vector<Window>& windows) const {
  uint64_t bytes = 0;
  for (size_t i = 0; i < BufferCount(); ++i) bytes += Varies(coverages[i]) ? Bytes(i, windows[i]) : 0;
  return bytes;
}

bool Partitioner::Fits(const std::vector<Coverage>& coverages, const std::vector<Window>& windows,
                       size_t slices) const {
  uint64_t total = 0;
  for (size_t i = 0; i < BufferCount(); ++i) {
    const bool varies = Varies(coverages[i]);
    const uint64_t bytes = Bytes(i, varies ? windows[i] : SharedWindow(i, coverages[i]));
    if (bytes > target_.max_buffer_bytes) return false;
    total += varies ? slices * bytes : bytes;
  }
  return total <= room_.memory_bytes;
}

Coverage Partitioner::CoverageOf(size_t buffer, const SliceProbe& probe, const Reach& reach) const {
  const bool is_log = binding().buffers[buffer].source.kind == BufferSource::Kind::kPrintLog;
  if (room_.Keeps(buffer) || is_log) return Coverage::kWhole;
  const uint64_t used = Bytes(buffer, {UsedSpan(buffer)});
  const uint64_t span = Bytes(buffer, probe.WindowOf(buffer, Coverage::kSpan, reach));
  if (!result_.is_oversized) return 4 * span < used ? Coverage::kSpan : Coverage::kWhole;
  const uint64_t small = std::min(target_.max_buffer_bytes, room_.memory_bytes / 16);
  if (used > small && 2 * Bytes(buffer, probe.WindowOf(buffer, Coverage::kPieces, reach)) < span) {
    return Coverage::kPieces;
  }
  if (4 * span < (used > small ? 3 : 1) * used) return Coverage::kSpan;
  return LengthOf(UsedSpan(buffer)) < facts_.buffer_lengths[buffer] ? Coverage::kTrimmed : Coverage::kWhole;
}

Partition Partitioner::Try(std::shared_ptr<const SliceProbe> probe, int64_t stride) const {
  Partition partition{std::move(probe)};
  partition.narrowest = partition.unit =
      std::lcm(stride, int64_t{facts_.local.at(partition.probe->dimension())});
  while (partition.narrowest * kMaxSlices < Size(partition)) partition.narrowest *= 2;
  const Reach reach = TypicalReach(partition, partition.narrowest);
  for (size_t i = 0; i < BufferCount(); ++i)
    partition.coverages.push_back(CoverageOf(i, *partition.probe, reach));
  const std::vector<Window> windows = Windows(partition, reach);
  for (size_t i = 0; i < BufferCount(); ++i) partition.bytes += Bytes(i, windows[i]);
  return partition;
}

Partition Partitioner::BestPartition() const {
  std::vector<Partition> trials;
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
  const uint64_t least = std::ranges::min_element(trials, {}, &Partition::bytes)->bytes;
  const uint64_t slack =
      std::min({tuning().slice_bytes / 8, target_.max_buffer_bytes / 8, room_.memory_bytes / 32});
  return *std::ranges::find_if(trials,
                               [&](const Partition& partition) { return partition.bytes <= least + slack; });
}

std::optional<Span> Partitioner::AddSlices(const Partition& partition, const SliceRewrite& rewrite,
                                           Span ids) {
  RangeSlice slice{static_cast<int32_t>(ids.begin), static_cast<int32_t>(LengthOf(ids))};
  const Reach reach = partition.probe->ReachOf(slice.origin, slice.extent);
  slice.windows = Windows(partition, reach);
  if (!result_.is_oversized || Fits(partition.coverages, slice.windows, 1)) {
    slice.scalars = partition.probe->ScalarsFor(slice, reach, rewrite);
    result_.slices.push_back(std::move(slice));
    return std::nullopt;
  }
  if (slice.extent <= partition.unit || std::ssize(result_.slices) > 2 * kMaxSlices) return ids;
  const int64_t middle =
      ids.begin + (slice.extent + partition.unit - 1) / partition.unit / 2 * partition.unit;
  const std::optional<Span> misfit = AddSlices(partition, rewrite, {ids.begin, middle});
  return misfit ? misfit : AddSlices(partition, rewrite, {middle, ids.end});
}

std::optional<Span> Partitioner::MakeSlices(const Partition& partition, int64_t extent) {
  const SliceRewrite rewrite = partition.probe->RewriteFor(partition.coverages);
  result_.slices.clear();
  for (int64_t origin = 0; origin < Size(partition); origin += extent) {
    if (auto misfit = AddSlices(partition, rewrite, {origin, std::min(origin + extent, Size(partition))}))
      return misfit;
  }
  result_.program = programs_(rewrite);
  result_.dimension = rewrite.dimension;
  result_.uses = uses_;
  result_.is_shared.clear();
  for (size_t i = 0; i < BufferCount(); ++i) {
    result_.is_shared.push_back(!Varies(partition.coverages[i]));
    BufferUse& use = result_.uses[i];
    if (partition.coverages[i] != Coverage::kTrimmed) continue;
    const int64_t shift = -UsedSpan(i).begin;
    for (Span* span : {&use.read, &use.written, &use.surely_read}) *span = Shifted(*span, shift);
    for (AtomicSpan& atomic : use.atomics) atomic.span = Shifted(atomic.span, shift);
  }
  return std::nullopt;
}

bool Partitioner::MayRunAgain() const {
  const SharedReads reads(binding(), uses_, passes());
  for (size_t i = 0; i < BufferCount(); ++i) {
    if (reads.MayConflict(i)) return true;
  }
  return binding().may_restart || binding().reads_fields_late;
}

std::optional<std::string> Partitioner::FindLateRead() const {
  const SharedReads reads(binding(), uses_, passes());
  for (size_t i = 0; i < BufferCount(); ++i) {
    if (reads.NeedConfirming(i) && !room_.Keeps(i)) return binding().buffers[i].name;
  }
  if (binding().reads_fields_late) return "a volatile field";
  return std::nullopt;
}

bool Partitioner::IsEntangled(size_t buffer) const {
  return !result_.is_shared[buffer] && !uses_[buffer].written.empty() &&
         WindowsOverlap(result_.slices, buffer);
}

std::string Partitioner::Count() const {
  if (result_.slices.size() == 1) return "one slice, with only the parts in use";
  return Format("{} slices of {} along getGlobalId({})", result_.slices.size(),
                std::ranges::max(result_.slices, {}, &RangeSlice::extent).extent, result_.dimension);
}

void Partitioner::Decline(std::string reason) {
  result_.slices.clear();
  result_.program = nullptr;
  result_.reason = std::move(reason);
}

}  // namespace kernlift::partition
