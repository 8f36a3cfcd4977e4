#include "translator/emit/addresses.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "translator/ir/builder.h"
#include "translator/ir/op_table.h"
#include "translator/ir/walk.h"

namespace kernlift::emit {
namespace {

using ir::Op;
using ir::ValueId;

/// `base + offset`, or the constant `offset` when there is no base.
struct Sum {
  ValueId base = kNo<ValueId>;
  int64_t offset = 0;
};

Sum SumOf(const ir::Instruction& instruction, const IdVector<ValueId, Sum>& sums) {
  if (instruction.op == Op::kConstant && instruction.immediate > 0) return {.offset = instruction.immediate};
  if (instruction.op == Op::kAdd && instruction.immediate != ir::kNoWrap) {
    const Sum& left = sums[instruction.operands[0]];
    const Sum& right = sums[instruction.operands[1]];
    const int64_t offset = left.offset + right.offset;
    if ((left.base == kNo<ValueId>) != (right.base == kNo<ValueId>)&&offset <= INT32_MAX) {
      return {std::min(left.base, right.base), offset};
    }
  }
  return {instruction.result()};
}

void DropUnused(ir::Function& function, const ir::Cfg& cfg) {
  IdVector<ValueId, bool> used(function.values.size(), false);
  for (const ir::BlockId id : std::views::reverse(cfg.order())) {
    ir::Block& block = function.blocks[id];
    ir::ForEachExitUse(block.terminator, [&](ValueId value) { used[value] = true; });
    const auto is_unused = [&](const ir::Instruction& instruction) {
      return ir::IsPure(instruction.op) && !used[instruction.result()];
    };
    for (const ir::Instruction& instruction : std::views::reverse(block.instructions)) {
      if (is_unused(instruction)) continue;
      for (const ValueId operand : instruction.operands) used[operand] = true;
    }
    std::erase_if(block.instructions, is_unused);
  }
}

}  // namespace

void ExposeOffsets(ir::Function& function) {
  const ir::Cfg cfg(function);
  for (const ir::BlockId id : function.blocks.ids()) {
    if (!cfg.IsReachable(id)) function.blocks[id] = {.terminator = {ir::Exit::kUnreachable}};
  }
  IdVector<ValueId, Sum> sums;
  for (const ValueId value : function.values.ids()) sums.Add({value});
  ir::Builder builder(function);
  for (const ir::BlockId id : cfg.order()) {
    builder.MoveTo(id);
    for (ir::Instruction& instruction : std::exchange(function.blocks[id].instructions, {})) {
      if (instruction.op == Op::kLoad || instruction.op == Op::kStore || ir::IsWideLoad(instruction.op)) {
        const auto [base, offset] = sums[instruction.operands[0]];
        if (base != kNo<ValueId> && offset > 0) {
          builder.SetLocation(instruction.location);
          instruction.operands[0] =
              builder.Make(Op::kAdd, ir::kI32, {base, builder.Constant(ir::kI32, offset)}, ir::kNoWrap);
        }
      } else if (instruction.results.size() == 1 && builder.TypeOf(instruction.result()) == ir::kI32) {
        sums[instruction.result()] = SumOf(instruction, sums);
      }
      function.blocks[id].instructions.push_back(std::move(instruction));
    }
  }
  DropUnused(function, cfg);
}

}  // namespace kernlift::emit
