#include "translator/schedule/transforms/vectorise/vectorise.h"

#include <algorithm>

#include "translator/schedule/cost/lane_price.h"
#include "translator/schedule/codegen/widen.h"
#include "translator/support/format.h"

namespace kernlift::schedule {

using analysis::VariableId;

std::string ObstacleToLanes(const analysis::Survey& survey, const std::vector<bool>& proven) {
  for (const ir::MemoryId id : survey.module.memories.ids()) {
    if (survey.is_used[id] && survey.module.memories[id].space != ir::Space::kGlobal) {
      return Format("each work item has its own array {}", survey.module.memories[id].name);
    }
  }
  if (survey.kernel().function.values.size() > kMaxWidenedValues) return "the kernel is too large";
  const ir::Instruction* update = FindUpdateBeforeCheck(survey.kernel(), [&](const ir::Instruction& check) {
    return !proven.at(std::ranges::find(survey.checks, &check) - survey.checks.begin());
  });
  if (update == nullptr) return "";
  return Format("a check remains after the kernel has updated {}",
                survey.module.memories[update->As<ir::MemoryId>()].name);
}

bool MayRunTwice(const analysis::Survey& survey, const analysis::Ranges& ranges) {
  return std::ranges::none_of(ranges.accesses, [&](const analysis::Access& access) {
    return access.reads() && survey.is_written[access.memory()];
  });
}

std::variant<Layout, std::string> FindVectorLayout(const analysis::Survey& survey,
                                                   const analysis::Ranges& ranges, const LaunchFacts& facts,
                                                   uint32_t lanes, bool may_permute) {
  const std::vector<VariableId> order = may_permute ? ByLocality(survey, ranges) : InUserOrder(ranges.grid);
  bool is_long_enough = false;
  for (const VariableId axis : order) {
    if (!may_permute && axis != order.front()) break;
    const analysis::Axis& along = ranges.grid.axes()[Index(axis)];
    const bool is_whole = RunsOn(along, lanes);
    if ((is_whole ? facts.global[0] : along.extent) < lanes) continue;
    is_long_enough = true;
    if (!PaysInLanes(axis, survey, ranges)) continue;
    return is_whole ? Layout::OfDimensions(facts) : Layout::OfAxes({axis}, ranges.grid);
  }
  if (!is_long_enough) return "the range is too narrow";
  for (const ir::LoopId loop : survey.kernel().loops.all().ids()) {
    if (Searches(loop, survey.kernel())) return "all lanes would wait for the longest search";
  }
  return "neighbouring work items' accesses are too scattered";
}

}  // namespace kernlift::schedule
