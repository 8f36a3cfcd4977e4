#include "translator/emit/half_nans.h"

#include <algorithm>
#include <ranges>

#include "translator/ir/cfg.h"
#include "translator/ir/op_table.h"
#include "translator/ir/walk.h"

namespace kernlift::emit {
namespace {

/// Whether the bits of an operand that is a NaN can matter, given whether those of the result do.
bool PassesOnNanBits(const ir::Instruction& instruction, bool result_matters) {
  const ir::Op op = instruction.op;
  if ((op >= ir::Op::kAdd && op <= ir::Op::kRem) || ir::IsComparison(op) || op == ir::Op::kConvert)
    return false;
  if (op == ir::Op::kMath) return instruction.As<ir::MathFunction>() == ir::MathFunction::kCopySign;
  return !ir::IsPure(op) || op == ir::Op::kBitcast || op == ir::Op::kToHalf || result_matters;
}

}  // namespace

void RelaxHalfNans(ir::Function& function) {
  bool has_halves = false;
  ir::ForEachInstruction(function,
                         [&](const ir::Instruction& each) { has_halves |= each.op == ir::Op::kFromHalf; });
  if (!has_halves) return;
  IdVector<ir::ValueId, bool> matters(function.values.size(), false);
  const auto note = [&](ir::ValueId value) { matters[value] = true; };
  const ir::Cfg cfg(function);
  // In this order all uses of a value come before its definition.
  for (const ir::BlockId id : std::views::reverse(cfg.order())) {
    ir::Block& block = function.blocks[id];
    ir::ForEachExitUse(block.terminator, note);
    for (ir::Instruction& each : std::views::reverse(block.instructions)) {
      const bool result_matters = !each.results.empty() && matters[each.result()];
      if (each.op == ir::Op::kFromHalf && !result_matters) each.immediate = ir::kAnyNan;
      if (PassesOnNanBits(each, result_matters)) std::ranges::for_each(each.operands, note);
    }
  }
}

}  // namespace kernlift::emit
