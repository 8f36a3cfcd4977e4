#include "translator/schedule/vectors.h"

#include <algorithm>

#include "translator/schedule/widen.h"
#include "translator/support/format.h"

namespace kernlift::schedule {
namespace {

using analysis::VariableId;

// An index that rests on loaded values may go anywhere.
bool IsGathered(const ir::Instruction& access, VariableId axis, const analysis::Ranges& ranges) {
  const std::optional<analysis::Linear>& index = ranges.forms[access.operands[0]];
  if (!index) return false;
  const analysis::Wide stride = index->CoefficientOf(axis);
  return stride != 1 && (stride != 0 || !ranges.IsRegular(*index));
}

}  // namespace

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

Price PriceAlong(VariableId axis, const analysis::Survey& survey, const analysis::Ranges& ranges) {
  const analysis::Structure& kernel = survey.kernel();
  Price total;
  for (const ir::BlockId block : kernel.cfg.order()) {
    const double frequency = Frequency(block, survey, ranges);
    for (const ir::Instruction& instruction : kernel.function.blocks[block].instructions) {
      Price price = PriceOf(instruction, kernel, ranges);
      if (ir::IsAccess(instruction.op) && IsGathered(instruction, axis, ranges)) price.lane = kGatherCycles;
      total += price * frequency;
    }
  }
  return total;
}

bool PaysInLanes(VariableId axis, const analysis::Survey& survey, const analysis::Ranges& ranges) {
  constexpr double kWorthwhile = 0.75;
  const Price price = PriceAlong(axis, survey, ranges);
  return price.lane < kWorthwhile * price.scalar;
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
  return is_long_enough ? "neighbouring work items' accesses are too scattered" : "the range is too narrow";
}

}  // namespace kernlift::schedule
