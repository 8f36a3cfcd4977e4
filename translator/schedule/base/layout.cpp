#include "translator/schedule/base/layout.h"

#include <algorithm>
#include <tuple>

#include "translator/ir/walk.h"
#include "translator/schedule/base/loop_shape.h"
#include "translator/support/format.h"

namespace kernlift::schedule {
namespace {

using analysis::VariableId;

// The 32-byte sectors that 32 neighbours along the axis touch, over all accesses.
double Sectors(VariableId axis, ir::LoopId staged, const analysis::Survey& survey,
               const analysis::Ranges& ranges, const Target& target) {
  double sectors = 0;
  for (const analysis::Access& access : ranges.accesses) {
    const bool in_kernel = access.function == ir::kKernelFunction;
    if (in_kernel && !access.writes() && survey.kernel().loops.Contains(staged, access.block)) continue;
    const analysis::Wide bytes =
        ranges.StrideAlong(access.index, axis) * SizeOf(survey.module.memories[access.memory()].element);
    sectors += (in_kernel ? Frequency(access.block, survey, ranges) : 1) *
               (access.writes() ? target.tuning.locality.store_weight : 1) *
               static_cast<double>(std::clamp<analysis::Wide>(bytes, 1, 32));
  }
  return sectors;
}

}  // namespace

std::vector<VariableId> InUserOrder(const analysis::Grid& grid) {
  std::vector<VariableId> order;
  for (const VariableId axis : IdRange<VariableId>(grid.axes().size())) {
    if (!grid.axes()[Index(axis)].IsPass()) order.push_back(axis);
  }
  std::sort(order.begin(), order.end(), [&](VariableId left, VariableId right) {
    const analysis::Axis& a = grid.axes()[Index(left)];
    const analysis::Axis& b = grid.axes()[Index(right)];
    return std::tie(a.dimension, a.stride) < std::tie(b.dimension, b.stride);
  });
  return order;
}

Layout Layout::OfDimensions(const LaunchFacts& facts) {
  Layout layout;
  for (int d = 0; d < facts.dimensions; ++d) layout.entries.push_back({{d, 1, facts.global.at(d)}});
  return layout;
}

Layout Layout::OfAxes(std::vector<VariableId> first, const analysis::Grid& grid) {
  for (const VariableId axis : InUserOrder(grid)) {
    if (std::find(first.begin(), first.end(), axis) == first.end()) first.push_back(axis);
  }
  Layout layout;
  for (const VariableId axis : first) {
    layout.entries.push_back(
        {axis == kNo<VariableId> ? analysis::Axis{0, 1, 1} : grid.axes()[Index(axis)], axis});
  }
  return layout;
}

std::vector<MappedAxis> Layout::MappedAxes() const {
  std::vector<MappedAxis> axes;
  axes.reserve(entries.size());
  for (const Entry& entry : entries) axes.push_back({entry.axis.dimension, entry.axis.stride == 1});
  return axes;
}

Sizes Layout::Range() const {
  Sizes range{1, 1, 1};
  for (size_t i = 0; i < entries.size(); ++i) range.at(std::min<size_t>(i, 2)) *= entries[i].axis.extent;
  return range;
}

bool Layout::IsInterchanged(const analysis::Grid& grid) const {
  const std::vector<VariableId> as_written = InUserOrder(grid);
  return !as_written.empty() && entries.at(0).variable != as_written[0];
}

void Layout::WriteWords(std::vector<int32_t>& words) const {
  for (size_t i = 0; i < entries.size(); ++i) {
    words.at(word::Extent(i)) = static_cast<int32_t>(entries[i].axis.extent);
    words.at(word::Stride(i)) = static_cast<int32_t>(entries[i].axis.stride);
  }
}

bool Layout::HasGridAxes() const {
  return std::ranges::none_of(entries, [](const Entry& entry) { return entry.variable == kNo<VariableId>; });
}

void Layout::WriteInterior(const analysis::Box& box, std::vector<int32_t>& words) const {
  for (size_t i = 0; i < entries.size(); ++i) {
    const analysis::Interval& inside = box.at(Index(entries[i].variable));
    words.at(word::InteriorBegin(i)) = static_cast<int32_t>(inside.low);
    words.at(word::InteriorEnd(i)) = static_cast<int32_t>(inside.high + 1);
  }
}

std::string Layout::NameOfAxis(size_t position, const analysis::Grid& grid) const {
  const analysis::Axis& axis = entries.at(position).axis;
  std::string name = Format("getGlobalId({})", axis.dimension);
  if (axis.stride > 1) name += Format(" / {}", axis.stride);
  if (axis.stride * axis.extent < grid.SizeOf(axis.dimension)) name += Format(" % {}", axis.extent);
  return name;
}

double TypicalTrips(const analysis::Counter& counter, const analysis::Grid& grid) {
  constexpr double kUnknownTrips = 16;
  const auto range = counter.count ? grid.RangeOf(*counter.count) : std::nullopt;
  if (!range) return std::max(kUnknownTrips, counter.fewest_trips);
  if (range->high < 1) return 1;
  const auto fewest = static_cast<double>(range->low);
  const auto most = static_cast<double>(range->high);
  return std::max(1.0, fewest >= 0 ? (fewest + most) / 2 : most * most / (2 * (most - fewest)));
}

double Frequency(ir::BlockId block, const analysis::Survey& survey, const analysis::Ranges& ranges) {
  double frequency = 1;
  const ir::Loops& loops = survey.kernel().loops;
  for (auto loop = loops.Innermost(block); loop != kNo<ir::LoopId>; loop = loops[loop].parent) {
    frequency *= TypicalTrips(ranges.counters[loop], ranges.grid);
  }
  return frequency;
}

double Work(const analysis::Survey& survey, const analysis::Ranges& ranges) {
  double work = 0;
  for (const ir::BlockId block : survey.kernel().cfg.order()) {
    work += Frequency(block, survey, ranges) *
            static_cast<double>(OperationsIn(survey.kernel().function.blocks[block]));
  }
  return work;
}

bool RunsOn(const analysis::Axis& axis, int64_t wanted) {
  return axis.extent < wanted && axis.dimension == 0 && axis.stride == 1;
}

std::vector<VariableId> ByLocality(const analysis::Survey& survey, const analysis::Ranges& ranges,
                                   const Target& target, ir::LoopId staged) {
  std::vector<VariableId> order = InUserOrder(ranges.grid);
  IdVector<VariableId, double> sectors(ranges.grid.axes().size());
  for (const VariableId axis : order) sectors[axis] = Sectors(axis, staged, survey, ranges, target);
  for (auto place = order.begin(); place != order.end(); ++place) {
    const auto best = std::min_element(place, order.end(),
                                       [&](VariableId a, VariableId b) { return sectors[a] < sectors[b]; });
    if (sectors[*best] < target.tuning.locality.clearly_better * sectors[*place])
      std::rotate(place, best, best + 1);
  }
  return order;
}

int64_t TransposedStride(const Layout& layout, const analysis::Ranges& ranges, const Target& target) {
  if (layout.entries.size() < 2) return 0;
  for (const analysis::Access& access : ranges.accesses) {
    const auto stride = [&](size_t axis) {
      return analysis::Magnitude(access.index.CoefficientOf(layout.entries[axis].variable));
    };
    if (stride(1) == 1 && stride(0) >= target.tuning.locality.long_stride)
      return static_cast<int64_t>(stride(0));
  }
  return 0;
}

std::vector<AxisValue> FindAxisValues(const Layout& layout, const analysis::Survey& survey,
                                      const analysis::Ranges& ranges, std::vector<int32_t>& words) {
  using ir::Op;
  const ir::Function& kernel = survey.kernel().function;
  std::vector<AxisValue> values;
  ir::ForEachInstruction(kernel, [&](const ir::Instruction& instruction) {
    const Op op = instruction.op;
    if (op != Op::kDiv && op != Op::kRem && op != Op::kShr && op != Op::kUshr && op != Op::kAnd) return;
    if (kernel.values[instruction.result()].type != ir::kI32) return;
    const std::optional<analysis::Linear>& form = ranges.forms[instruction.result()];
    for (size_t axis = 0; form && axis < layout.entries.size(); ++axis) {
      if (form->terms != analysis::Linear::Of(layout.entries[axis].variable).terms) continue;
      if (op != Op::kRem && op != Op::kAnd) {
        values.push_back({instruction.result(), axis, static_cast<uint32_t>(words.size())});
        words.push_back(static_cast<int32_t>(form->constant));
      } else if (form->constant == 0) {
        values.push_back({instruction.result(), axis});
      }
    }
  });
  return values;
}

}  // namespace kernlift::schedule
