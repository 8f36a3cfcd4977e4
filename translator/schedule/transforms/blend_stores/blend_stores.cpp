// Blended stores. A CPU's lanes store a whole vector although only some of them run, and the others put back
// what they found. Every item of the interior must have an element of its own, whether or not it gets to its
// store, and that element must be within what the launch may write.

#include <algorithm>
#include <map>
#include <utility>

#include "translator/schedule/framework/transformation.h"

namespace kernlift::schedule {
namespace {

using analysis::Box;
using analysis::Interval;
using analysis::Linear;
using analysis::VariableId;
using analysis::Wide;

// Needs: a form in the axes alone.
Interval RangeIn(const Box& box, const Linear& index) {
  Interval range{index.constant, index.constant};
  for (const auto& [variable, coefficient] : index.terms) {
    const auto& [low, high] = box.at(Index(variable));
    range.low += coefficient * (coefficient < 0 ? high : low);
    range.high += coefficient * (coefficient < 0 ? low : high);
  }
  return range;
}

// Whether no two items of one pass have the same index: each axis steps over all that the shorter steps
// reach.
bool DiffersIn(const Box& box, const Linear& index, const analysis::Grid& grid) {
  std::multimap<Wide, Wide> steps;
  for (size_t axis = 0; axis < box.size(); ++axis) {
    if (!grid.axes()[axis].IsPass())
      steps.emplace(analysis::Magnitude(index.CoefficientOf(static_cast<VariableId>(axis))),
                    box[axis].high - box[axis].low);
  }
  Wide reach = 0;
  for (const auto& [step, count] : steps) {
    if (step <= reach) return false;
    reach += step * count;
  }
  return true;
}

bool RunsWithLanes(const Linear& index, const Layout& layout, const analysis::Grid& grid) {
  if (layout.HasGridAxes()) return index.CoefficientOf(layout.entries.front().variable) == 1;
  return std::ranges::all_of(grid.IdOf(0).terms, [&](const analysis::Term& digit) {
    return index.CoefficientOf(digit.variable) == digit.coefficient;
  });
}

bool MayBlend(ir::MemoryId memory, const Box& box, const Layout& layout, const LaunchAnalysis& launch) {
  const analysis::Access* first = nullptr;
  Box storing = box;
  Interval written;
  bool is_conditional = false;
  for (const analysis::Access& store : launch.ranges.accesses) {
    if (store.memory() != memory || !store.writes()) continue;
    written = first == nullptr ? store.span : Hull(written, store.span);
    first = first == nullptr ? &store : first;
    if (store.index != first->index) return false;
    std::ranges::transform(storing, store.axis_ranges, storing.begin(), analysis::Hull);
    is_conditional |= !launch.ranges.is_certain[store.block];
  }
  if (!is_conditional || !launch.ranges.grid.RangeOf(first->index)) return false;
  const Interval touched = RangeIn(box, first->index);
  return written.Contains(touched) && touched.low >= 0 &&
         touched.high < launch.facts.buffer_lengths.at(Index(memory)) &&
         RunsWithLanes(first->index, layout, launch.ranges.grid) &&
         DiffersIn(storing, first->index, launch.ranges.grid);
}

struct BlendStep {
  static constexpr std::string_view kName = "blend";
  static constexpr Level kLevel = Level::kKernel;

  void Visit(Fields& fields) { fields("memories", memories); }
  void Apply(Rewrite& rewrite) const { rewrite.blended = memories; }

  std::vector<ir::MemoryId> memories;
};

std::string BlendStores(Candidate& chosen) {
  const LaunchAnalysis& launch = *chosen.launch;
  if (!launch.target.architecture.has_vector_units || chosen.coarsening.lanes == 1) return "";
  Box box;
  for (const analysis::Axis& axis : launch.ranges.grid.axes()) box.push_back({0, axis.extent - 1});
  if (chosen.interior) box = chosen.interior->box;
  BlendStep step;
  for (const ir::MemoryId memory : launch.survey.module.memories.ids()) {
    if (MayBlend(memory, box, chosen.layout, launch)) step.memories.push_back(memory);
  }
  chosen.rewritten.insert(chosen.rewritten.end(), step.memories.begin(), step.memories.end());
  if (!step.memories.empty()) chosen.Add(std::move(step));
  return "";
}

}  // namespace

extern const Transformation kBlendStores{.step = kSyntaxOf<BlendStep>, .refine = BlendStores};

}  // namespace kernlift::schedule
