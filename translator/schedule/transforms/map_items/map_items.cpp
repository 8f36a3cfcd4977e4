// Maps the user's items to the device's work items, as the chosen candidate has laid them out. From here on
// the kernel takes its ids from axes, and its sizes from words.

#include <algorithm>

#include "translator/schedule/codegen/items.h"
#include "translator/schedule/framework/transformation.h"

namespace kernlift::schedule {
namespace {

struct MapStep {
  static constexpr std::string_view kName = "map";
  static constexpr Level kLevel = Level::kMapping;

  void Visit(Fields& fields) {
    fields("axes", axes)("values", axis_values)("padded", is_padded)("by-groups", tests_groups);
  }

  void Apply(Rewrite& rewrite) const {
    Mapping& mapping = rewrite.mapping;
    mapping = {axes, axis_values, is_padded, tests_groups, mapping.alternates, mapping.sieve};
    for (const ir::FunctionId id : rewrite.module.functions.ids()) BindItem(id, mapping, rewrite.module);
    rewrite.BindAddedSizes();
    rewrite.module.form = ir::Form::kScheduled;
  }

  std::vector<MappedAxis> axes;
  std::vector<AxisValue> axis_values;
  bool is_padded = false;
  bool tests_groups = false;
};

// A guard keeps a driver's loop over straight code from being vectorised. Elsewhere it is free, and one
// variant serves every size.
bool IsSlowedByGuard(const LaunchAnalysis& launch) {
  return launch.target.architecture.runs_group_as_loop && launch.survey.kernel().loops.all().empty();
}

bool NeedsGuard(const Candidate& chosen) {
  if (chosen.launch->survey.observes_groups) return false;
  const bool has_digits = std::ranges::any_of(
      chosen.layout.entries, [](const Layout::Entry& entry) { return entry.axis.stride > 1; });
  return chosen.is_padded.value_or(!IsSlowedByGuard(*chosen.launch) || has_digits ||
                                   chosen.Global() != chosen.range);
}

std::string MapItems(Candidate& chosen) {
  const LaunchAnalysis& launch = *chosen.launch;
  MapStep step{.axes = chosen.layout.MappedAxes(), .is_padded = NeedsGuard(chosen)};
  chosen.layout.WriteWords(chosen.words);
  if (chosen.is_rearranged)
    step.axis_values = FindAxisValues(chosen.layout, launch.survey, launch.ranges, chosen.words);
  if (chosen.interior) chosen.layout.WriteInterior(chosen.interior->box, chosen.words);
  step.tests_groups =
      step.is_padded && chosen.runs_as_written && chosen.period == 1 && IsSlowedByGuard(launch);
  if (step.tests_groups) chosen.words[word::Cover(0)] = static_cast<int32_t>(chosen.group[0]);
  chosen.Add(std::move(step));
  return "";
}

}  // namespace

extern const Transformation kMapItems{.step = kSyntaxOf<MapStep>, .refine = MapItems};

}  // namespace kernlift::schedule
