#include "translator/schedule/transforms/tile/shares.h"

#include <algorithm>
#include <bit>
#include <random>
#include <vector>

#include "translator/schedule/nest/recomputation.h"

namespace kernlift::schedule {

double EnteringShare(const LaunchAnalysis& launch, ir::BlockId block) {
  constexpr int kSamples = 256;
  const analysis::Structure& kernel = launch.survey.kernel();
  const analysis::Ranges& ranges = launch.ranges;
  std::vector<analysis::Linear> margins;  // An item passes if none is negative.
  for (const auto& [condition, truth] : GuardsOf(kernel, block)) {
    const ir::Instruction* test = kernel.definitions[condition].instruction;
    if (test == nullptr || (test->op != ir::Op::kLt && test->op != ir::Op::kLe)) continue;
    const std::optional<analysis::Linear>& left = ranges.forms[test->operands[0]];
    const std::optional<analysis::Linear>& right = ranges.forms[test->operands[1]];
    if (!left || !right || !ranges.grid.RangeOf(*right - *left)) continue;
    margins.push_back((*right - *left) * (truth ? 1 : -1) + ((test->op == ir::Op::kLt) == truth ? -1 : 0));
  }
  if (margins.empty()) return 1;
  std::minstd_rand random;  // NOLINT(bugprone-random-generator-seed): equal launches must get equal plans.
  std::vector<int64_t> position(ranges.grid.axes().size());
  int passed = 0;
  for (int sample = 0; sample < kSamples; ++sample) {
    for (size_t axis = 0; axis < position.size(); ++axis)
      position[axis] = static_cast<int64_t>(random()) % ranges.grid.axes()[axis].extent;
    const auto holds = [&](const analysis::Linear& margin) {
      analysis::Wide value = margin.constant;
      for (const auto& [axis, coefficient] : margin.terms) value += coefficient * position[Index(axis)];
      return value >= 0;
    };
    passed += std::ranges::all_of(margins, holds) ? 1 : 0;
  }
  return static_cast<double>(passed) / kSamples;
}

double PeriodicShare(const analysis::Structure& kernel, ir::BlockId block) {
  double share = 1;
  for (const auto& [condition, truth] : GuardsOf(kernel, block)) {
    const ir::Instruction* test = kernel.definitions[condition].instruction;
    if (test == nullptr || test->op != (truth ? ir::Op::kEq : ir::Op::kNe)) continue;
    const ir::Instruction* masked = kernel.definitions[test->operands[0]].instruction;
    if (masked == nullptr || masked->op != ir::Op::kAnd ||
        kernel.definitions[masked->operands[0]].instruction != nullptr)
      continue;
    const ir::Instruction* mask = kernel.definitions[masked->operands[1]].instruction;
    if (mask != nullptr && mask->op == ir::Op::kConstant && std::has_single_bit(mask->As<uint32_t>() + 1))
      share /= mask->As<uint32_t>() + 1;
  }
  return share;
}

}  // namespace kernlift::schedule
