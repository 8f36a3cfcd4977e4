#include "translator/analysis/interior.h"

#include <algorithm>

#include "translator/ir/walk.h"

namespace kernlift::analysis {
namespace {

using ir::Op;

// A shorter axis is all border.
constexpr int64_t kMinBorderedExtent = 16;
// What holds in the middle half of each axis is taken for the rule.
constexpr int64_t kBorderShare = 4;

bool FollowsItems(const Linear& form, const Grid& grid) {
  return std::ranges::any_of(form.terms, [&](const Term& term) {
    return grid.IsAxis(term.variable) && !grid.axes()[Index(term.variable)].IsPass();
  });
}

std::optional<Shortcut> ShortcutOf(const ir::Instruction& instruction, const Ranges& ranges) {
  const Op op = instruction.op;
  const ir::ValueId value = instruction.result();
  const std::optional<Linear>& left = ranges.forms[instruction.operands[0]];
  const std::optional<Linear>& right = ranges.forms[instruction.operands.back()];
  if (!left || !right || !(FollowsItems(*left, ranges.grid) || FollowsItems(*right, ranges.grid))) {
    return std::nullopt;
  }
  if (const std::optional<bool> truth = ranges.truths[value]) return Shortcut{value, *truth ? 1U : 0U};
  const std::optional<Linear>& result = ranges.forms[value];
  if (!result) return std::nullopt;
  if (result == left) return Shortcut{value, 0};
  if (result == right && op != Op::kRem) return Shortcut{value, 1};
  const Linear removed = *left - *result;
  if (op != Op::kRem || !removed.IsConstant() || !right->IsConstant() || right->constant <= 0 ||
      removed.constant % right->constant != 0 || Magnitude(removed.constant) > INT32_MAX) {
    return std::nullopt;
  }
  return Shortcut{value, 0, static_cast<int32_t>(removed.constant / right->constant)};
}

// The instructions that borders are written with. What only guards an access is the range proof's business.
std::vector<const ir::Instruction*> FindCandidates(const Survey& survey) {
  const ir::Function& kernel = survey.kernel().function;
  std::vector<const ir::Instruction*> candidates;
  ir::ForEachInstruction(kernel, [&](const ir::Instruction& instruction) {
    const Op op = instruction.op;
    if ((ir::IsComparison(op) && op != Op::kBelow) || op == Op::kMin || op == Op::kMax || op == Op::kAbs ||
        op == Op::kRem || op == Op::kAnd) {
      candidates.push_back(&instruction);
    }
  });
  return candidates;
}

}  // namespace

std::optional<Interior> FindInterior(const Survey& survey, const LaunchFacts& facts, const Ranges& whole) {
  const std::vector<const ir::Instruction*> candidates = FindCandidates(survey);
  if (candidates.empty()) return std::nullopt;
  const auto look_at = [&](const Box& box) {
    Interior interior{box, {}, FindRangesWithin(survey, facts, whole.grid, box)};
    for (const ir::Instruction* candidate : candidates) {
      if (const auto shortcut = ShortcutOf(*candidate, interior.ranges))
        interior.shortcuts.push_back(*shortcut);
    }
    return interior;
  };
  Box all;
  Box middle;
  for (const Axis& axis : whole.grid.axes()) {
    const int64_t border = axis.IsPass() || axis.extent < kMinBorderedExtent ? 0 : axis.extent / kBorderShare;
    all.push_back({0, axis.extent - 1});
    middle.push_back({border, axis.extent - 1 - border});
  }
  Interior best = look_at(middle);
  if (best.shortcuts.empty()) return std::nullopt;
  const auto grows_to = [&](const Box& box) {
    Interior larger = look_at(box);
    if (larger.shortcuts != best.shortcuts) return false;
    best = std::move(larger);
    return true;
  };
  if (grows_to(all)) return best;
  for (size_t axis = 0; axis < all.size(); ++axis) {
    for (const bool is_low : {true, false}) {
      Box box = best.box;
      for (Wide border = 0; border < middle[axis].low; border = std::max<Wide>(1, 2 * border)) {
        (is_low ? box[axis].low : box[axis].high) = is_low ? border : all[axis].high - border;
        if (grows_to(box)) break;
      }
    }
  }
  return best;
}

}  // namespace kernlift::analysis
