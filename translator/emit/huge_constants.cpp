#include "translator/emit/huge_constants.h"

#include <cstdlib>
#include <span>
#include <utility>
#include <vector>

#include "translator/ir/walk.h"

namespace kernlift::emit {
namespace {

using ir::Op;
using ir::ValueId;

/// An unrolled loop may add up several.
constexpr int64_t kLeastHuge = 1 << 26;

bool KeepsSize(Op op) {
  return op == Op::kAdd || op == Op::kSub || op == Op::kMul || op == Op::kNeg || op == Op::kShl ||
         op == Op::kOr || op == Op::kXor || op == Op::kSelect;
}

}  // namespace

IdVector<ValueId, bool> FindFollowersOfHugeConstants(const ir::Function& function) {
  IdVector<ValueId, std::vector<ValueId>> successors(function.values.size());
  std::vector<ValueId> constants;
  ir::ForEachInstruction(function, [&](const ir::Instruction& each) {
    if (each.op == Op::kConstant && function.values[each.result()].type == ir::kI32 &&
        std::abs(int64_t{each.As<int32_t>()}) >= kLeastHuge)
      constants.push_back(each.result());
    if (!KeepsSize(each.op)) return;
    for (const ValueId operand : each.operands) successors[operand].push_back(each.result());
  });
  for (const ir::Block& block : function.blocks) {
    for (const auto& [target, arguments] : block.terminator.edges) {
      for (size_t i = 0; i < arguments.size(); ++i)
        successors[arguments[i]].push_back(function.blocks[target].parameters[i]);
    }
  }
  return ir::Reach(function.values.size(), std::move(constants),
                   [&](ValueId value) { return std::span(successors[value]); });
}

}  // namespace kernlift::emit
