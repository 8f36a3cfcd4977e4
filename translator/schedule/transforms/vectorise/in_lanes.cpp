#include "translator/schedule/transforms/vectorise/in_lanes.h"

#include <algorithm>

#include "translator/schedule/codegen/widen.h"
#include "translator/support/format.h"

namespace kernlift::schedule {

std::string ObstacleToLanes(const LaunchAnalysis& launch) {
  const analysis::Survey& survey = launch.survey;
  if (!launch.options.vectorize) return kSwitchedOff;
  if (std::string obstacle = launch.ObstacleToMerging(); !obstacle.empty()) return obstacle;
  for (const ir::MemoryId id : survey.module.memories.ids()) {
    if (survey.is_used[id] && survey.module.memories[id].space != ir::Space::kGlobal) {
      return Format("each work item has its own array {}", survey.module.memories[id].name);
    }
  }
  if (survey.kernel().function.values.size() > kMaxWidenedValues) return "the kernel is too large";
  const ir::Instruction* update = FindUpdateBeforeCheck(survey.kernel(), [&](const ir::Instruction& check) {
    return !launch.proven.at(std::ranges::find(survey.checks, &check) - survey.checks.begin());
  });
  if (update == nullptr) return "";
  return Format("a check remains after the kernel has updated {}",
                survey.module.memories[update->As<ir::MemoryId>()].name);
}

Candidate InLanes(const Search& search, const Layout& layout, const Coarsening& coarsening) {
  // The interior is a box along the axes of the grid.
  Candidate candidate = search.Open(layout.HasGridAxes());
  candidate.Rearrange(layout);
  candidate.coarsening = coarsening;
  size_t& extent = candidate.range.at(coarsening.axis);
  extent = RoundUp(extent, size_t{coarsening.lanes} * coarsening.stride) / coarsening.lanes;
  candidate.is_padded = true;
  candidate.runs_as_written = false;
  candidate.Label(Format("{} lanes", coarsening.lanes));
  candidate.Close();
  return candidate;
}

}  // namespace kernlift::schedule
