#include "translator/schedule/nest/reductions.h"

#include <algorithm>
#include <limits>
#include <set>

#include "translator/analysis/guards.h"
#include "translator/ir/bits.h"
#include "translator/support/format.h"

namespace kernlift::schedule {
namespace {

// Follows a parameter through one iteration. A partial value is the parameter with some values folded in.
class ReductionFinder {
 public:
  ReductionFinder(const analysis::Structure& kernel, const CountedLoop& loop, size_t parameter)
      : kernel_(kernel), loop_(loop), parameter_(parameter), partial_{loop.parameters()[parameter]} {}

  std::optional<ir::Op> Find() {
    for (const ir::BlockId id : loop_.blocks()) {
      const ir::Block& block = kernel_.function.blocks[id];
      for (size_t i = 0; id != loop_.header() && i < block.parameters.size(); ++i) {
        if (!Merge(analysis::ArgumentsOf(kernel_, id, i), block.parameters[i])) return std::nullopt;
      }
      if (!std::ranges::all_of(block.instructions,
                               [&](const ir::Instruction& each) { return Follow(each); }) ||
          std::ranges::any_of(block.terminator.operands, [&](ir::ValueId each) { return RestsOnIt(each); })) {
        return std::nullopt;
      }
    }
    for (size_t i = 0; i < loop_.next().size(); ++i) {
      if (i == parameter_ ? !partial_.contains(loop_.next()[i]) : RestsOnIt(loop_.next()[i]))
        return std::nullopt;
    }
    return operations_.size() == 1 ? std::optional(*operations_.begin()) : std::nullopt;
  }

 private:
  bool RestsOnIt(ir::ValueId value) const { return partial_.contains(value) || comparisons_.contains(value); }

  // One of several values is taken, by a condition that does not rest on the parameter.
  bool Merge(const Values& choices, ir::ValueId result) {
    if (std::ranges::none_of(choices, [&](ir::ValueId each) { return RestsOnIt(each); })) return true;
    partial_.insert(result);
    return std::ranges::all_of(choices, [&](ir::ValueId each) { return partial_.contains(each); });
  }

  bool Fold(ir::Op op, const ir::Instruction& instruction) {
    operations_.insert(op);
    partial_.insert(instruction.result());
    return true;
  }

  bool Follow(const ir::Instruction& instruction) {
    using ir::Op;
    const ir::Operands& operands = instruction.operands;
    const auto resting = std::ranges::count_if(operands, [&](ir::ValueId each) { return RestsOnIt(each); });
    if (resting == 0) return true;
    if (instruction.op == Op::kSelect) {
      return RestsOnIt(operands[0]) ? FollowExtreme(instruction)
                                    : Merge({operands[1], operands[2]}, instruction.result());
    }
    if (resting > 1 ||
        std::ranges::none_of(operands, [&](ir::ValueId each) { return partial_.contains(each); }))
      return false;
    const bool is_float = kernel_.function.values[operands[0]].type.IsFloat();
    switch (instruction.op) {
      case Op::kAdd:
      case Op::kMin:
      case Op::kMax:
      case Op::kAnd:
      case Op::kOr:
      case Op::kXor: return Fold(instruction.op, instruction);
      case Op::kMul: return !is_float && Fold(Op::kMul, instruction);
      case Op::kSub: return partial_.contains(operands[0]) && Fold(Op::kAdd, instruction);
      case Op::kMath:
        return instruction.As<ir::MathFunction>() == ir::MathFunction::kFma &&
               partial_.contains(operands[2]) && Fold(Op::kAdd, instruction);
      case Op::kLt:
      case Op::kLe: return !is_float && comparisons_.insert(instruction.result()).second;
      default: return false;
    }
  }

  bool FollowExtreme(const ir::Instruction& select) {
    if (!comparisons_.contains(select.operands[0])) return false;
    const ir::Operands& compared = kernel_.definitions[select.operands[0]].instruction->operands;
    const auto takes = [&](size_t side) {
      return select.operands[1] == compared[side] && select.operands[2] == compared[1 - side];
    };
    return (takes(0) || takes(1)) && Fold(takes(0) ? ir::Op::kMin : ir::Op::kMax, select);
  }

  const analysis::Structure& kernel_;
  const CountedLoop& loop_;
  size_t parameter_;
  std::set<ir::ValueId> partial_;
  std::set<ir::ValueId> comparisons_;  // Of a partial value with another value.
  std::set<ir::Op> operations_;
};

template <typename Number>
Number IdentityAs(ir::Op op) {
  using Limits = std::numeric_limits<Number>;
  switch (op) {
    case ir::Op::kMul: return 1;
    case ir::Op::kAnd: return -1;
    case ir::Op::kMin: return Limits::has_infinity ? Limits::infinity() : Limits::max();
    case ir::Op::kMax: return Limits::has_infinity ? -Limits::infinity() : Limits::lowest();
    default: return -Number{0};
  }
}

}  // namespace

std::optional<ir::Op> FindReduction(const analysis::Structure& kernel, const CountedLoop& loop,
                                    size_t parameter) {
  // A partial value that went round an inner loop would not be followed.
  const auto is_own = [&](ir::BlockId block) { return kernel.loops.Innermost(block) == loop.id(); };
  if (!std::ranges::all_of(loop.blocks(), is_own)) return std::nullopt;
  return ReductionFinder(kernel, loop, parameter).Find();
}

std::string ObstacleToReordering(const LaunchAnalysis& launch, const CountedLoop& loop) {
  const analysis::Structure& kernel = launch.survey.kernel();
  for (size_t i = 0; i < loop.parameters().size(); ++i) {
    if (loop.IsInduction(i)) continue;
    const std::optional<ir::Op> op = FindReduction(kernel, loop, i);
    if (!op)
      return Format("the loop{} carries more than sums, minima and maxima", launch.Where(loop.header()));
    if (op == ir::Op::kAdd && kernel.function.values[loop.parameters()[i]].type.IsFloat() &&
        !launch.options.reorder)
      return Format("the loop{} sums floats, which keep Java's order", launch.Where(loop.header()));
  }
  return "";
}

ir::ValueId IdentityOf(Writer& code, ir::Op op, ir::Type type) {
  switch (type.kind) {
    case ir::Kind::kBool: return code.Bool(op == ir::Op::kAnd);
    case ir::Kind::kF32: return code.Constant(type, ir::BitsOf(IdentityAs<float>(op)));
    case ir::Kind::kF64: return code.Constant(type, ir::BitsOf(IdentityAs<double>(op)));
    case ir::Kind::kI64: return code.Constant(type, IdentityAs<int64_t>(op));
    default: return code.Int(IdentityAs<int32_t>(op));
  }
}

}  // namespace kernlift::schedule
