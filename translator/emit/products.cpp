#include "translator/emit/products.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "translator/ir/walk.h"

namespace kernlift::emit {

void RepeatProducts(ir::Function& function) {
  IdVector<ir::ValueId, uint32_t> uses(function.values.size());
  for (const ir::Block& block : function.blocks)
    ir::ForEachUse(block, [&](ir::ValueId value) { ++uses[value]; });
  IdVector<ir::ValueId, std::optional<ir::Instruction>> products(function.values.size());
  ir::ForEachInstruction(function, [&](const ir::Instruction& instruction) {
    if (instruction.op == ir::Op::kMul && function.values[instruction.result()].type.IsFloat())
      products[instruction.result()] = instruction;
  });
  const auto is_fused = [&](ir::ValueId value) { return products[value] && uses[value] == 1; };
  const auto repeat = [&](ir::Instruction& sum, ir::Block& block) {
    for (ir::ValueId& operand : sum.operands) {
      std::optional<ir::Instruction> copy = products[operand];
      if (!copy) continue;
      operand = function.values.Add({function.values[operand].type});
      copy->results = {operand};
      copy->location = sum.location;
      block.instructions.push_back(std::move(*copy));
      return;
    }
  };
  for (ir::Block& block : function.blocks) {
    for (ir::Instruction& instruction : std::exchange(block.instructions, {})) {
      const bool is_sum = instruction.op == ir::Op::kAdd || instruction.op == ir::Op::kSub;
      if (is_sum && std::ranges::none_of(instruction.operands, is_fused)) repeat(instruction, block);
      block.instructions.push_back(std::move(instruction));
    }
  }
}

}  // namespace kernlift::emit
