#include "translator/schedule/transforms/sieve/congruence.h"

#include <algorithm>
#include <bit>
#include <optional>

namespace kernlift::schedule {
namespace {

using ir::BlockId;
using ir::Op;
using ir::ValueId;

// An item that skips all such blocks ends, and leaves no trace.
bool LeavesTrace(BlockId block, const LaunchAnalysis& launch) {
  const analysis::Structure& kernel = launch.survey.kernel();
  const auto is_visible = [&](const ir::Instruction& each) {
    if (each.op == Op::kStore)
      return launch.survey.module.memories[each.As<ir::MemoryId>()].space != ir::Space::kPrivate;
    return ir::HasEffect(each.op) && each.op != Op::kCheck && each.op != Op::kReserve;
  };
  return kernel.loops.Innermost(block) != kNo<ir::LoopId> ||
         !launch.survey.ChecksIn(block, launch.proven).empty() ||
         std::ranges::any_of(kernel.function.blocks[block].instructions, is_visible);
}

class CongruenceFinder {
 public:
  explicit CongruenceFinder(const LaunchAnalysis& launch)
      : kernel_(launch.survey.kernel()), ranges_(launch.ranges) {}

  void Assume(ValueId condition, bool truth, int depth = kDeepestCondition) {
    const ir::Instruction* test = kernel_.definitions[condition].instruction;
    if (test == nullptr || depth == 0) return;
    if (test->op == Op::kNot || test->op == (truth ? Op::kAnd : Op::kOr)) {
      for (const ValueId part : test->operands) Assume(part, truth != (test->op == Op::kNot), depth - 1);
    } else if (test->op == Op::kEq || test->op == Op::kNe) {
      const bool are_equal = truth == (test->op == Op::kEq);
      Compare(test->operands[0], test->operands[1], are_equal);
      Compare(test->operands[1], test->operands[0], are_equal);
    }
  }

  std::vector<Congruence> found;

 private:
  static constexpr int kDeepestCondition = 8;

  // The dividend and the period of `a % m` or `a & (m - 1)`. Either differs from `a` by a multiple of `m`.
  std::optional<Congruence> AsResidue(ValueId value) const {
    const ir::Instruction* residue = kernel_.definitions[value].instruction;
    if (residue == nullptr || (residue->op != Op::kRem && residue->op != Op::kAnd)) return std::nullopt;
    const std::optional<analysis::Linear>& dividend = ranges_.forms[residue->operands[0]];
    const std::optional<analysis::Linear>& divisor = ranges_.forms[residue->operands[1]];
    if (!dividend || !divisor || !divisor->IsConstant()) return std::nullopt;
    const analysis::Wide period = divisor->constant + (residue->op == Op::kAnd ? 1 : 0);
    if (period < 2 || period > INT32_MAX ||
        (residue->op == Op::kAnd && !std::has_single_bit(static_cast<uint32_t>(period))))
      return std::nullopt;
    const ir::Instruction* literal = kernel_.definitions[residue->operands[1]].instruction;
    return Congruence{*dividend, static_cast<int32_t>(period),
                      literal != nullptr && literal->op == Op::kConstant};
  }

  std::optional<analysis::Interval> RangeOf(ValueId value) const {
    const std::optional<Congruence> residue = AsResidue(value);
    if (!residue) return ranges_.forms[value] ? ranges_.grid.RangeOf(*ranges_.forms[value]) : std::nullopt;
    const std::optional<analysis::Interval> dividend = ranges_.grid.RangeOf(residue->form);
    const bool is_natural =
        kernel_.definitions[value].instruction->op == Op::kAnd || (dividend && dividend->low >= 0);
    return analysis::Interval{is_natural ? 0 : 1 - residue->period, residue->period - 1};
  }

  // Two numbers that differ, and are at most 1 apart, have an odd difference.
  bool AreNeighbours(ValueId left, ValueId right) const {
    const std::optional<analysis::Interval> one = RangeOf(left);
    const std::optional<analysis::Interval> other = RangeOf(right);
    return one && other && one->high - other->low <= 1 && other->high - one->low <= 1;
  }

  void Compare(ValueId left, ValueId right, bool are_equal) {
    std::optional<Congruence> own = AsResidue(left);
    if (!own || (!are_equal && (own->period != 2 || !AreNeighbours(left, right)))) return;
    const std::optional<Congruence> residue = AsResidue(right);
    const std::optional<analysis::Linear> other =
        residue && residue->period % own->period == 0 ? residue->form : ranges_.forms[right];
    if (!other) return;
    own->form = own->form - *other + (are_equal ? 0 : 1);
    found.push_back(std::move(*own));
  }

  const analysis::Structure& kernel_;
  const analysis::Ranges& ranges_;
};

}  // namespace

std::vector<Congruence> FindCongruences(const LaunchAnalysis& launch) {
  const analysis::Structure& kernel = launch.survey.kernel();
  BlockId guarded = kNo<BlockId>;
  for (const BlockId block : kernel.cfg.order()) {
    if (!LeavesTrace(block, launch)) continue;
    if (guarded == kNo<BlockId>) guarded = block;
    while (!kernel.cfg.Dominates(guarded, block)) guarded = kernel.cfg.Dominator(guarded);
    if (guarded == ir::kEntryBlock) return {};
  }
  CongruenceFinder finder(launch);
  for (; guarded != kNo<BlockId>; guarded = kernel.cfg.Dominator(guarded)) {
    const std::vector<BlockId>& sources = kernel.cfg.Predecessors(guarded);
    const auto enters = [&](BlockId from) { return !kernel.cfg.Dominates(guarded, from); };
    if (std::ranges::count_if(sources, enters) != 1) continue;
    const ir::Terminator& end = kernel.function.blocks[kernel.cfg.Dominator(guarded)].terminator;
    if (end.exit == ir::Exit::kBranch) finder.Assume(end.operands[0], end.edges[0].target == guarded);
  }
  return std::move(finder.found);
}

}  // namespace kernlift::schedule
