#include "translator/lower/recursion/live_values.h"

#include <ranges>
#include <utility>

#include "translator/ir/cfg.h"
#include "translator/ir/op_table.h"
#include "translator/ir/walk.h"

namespace kernlift::lower {

LiveValues::LiveValues(const ir::Function& function)
    : function_(function), recipes_(function.values.size(), nullptr), into_(function.blocks.size()) {
  ir::ForEachInstruction(function, [&](const ir::Instruction& each) {
    if (each.operands.empty() && ir::IsPure(each.op)) recipes_[each.result()] = &each;
  });
  const ir::Cfg cfg(function);
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    for (const ir::BlockId block : std::views::reverse(cfg.order())) {
      Set live = From(block, 0);
      for (const ir::ValueId parameter : function.blocks[block].parameters) live.erase(parameter);
      has_grown |= live.size() > into_[block].size();
      into_[block] = std::move(live);
    }
  }
}

LiveValues::Set LiveValues::Across(ir::BlockId block, size_t index) const {
  Set live = From(block, index + 1);
  for (const ir::ValueId result : function_.blocks[block].instructions[index].results) live.erase(result);
  return live;
}

LiveValues::Set LiveValues::From(ir::BlockId id, size_t index) const {
  const ir::Block& block = function_.blocks[id];
  Set live;
  const auto need = [&](ir::ValueId value) {
    if (recipes_[value] == nullptr) live.insert(value);
  };
  for (const ir::Edge& edge : block.terminator.edges)
    live.insert(into_[edge.target].begin(), into_[edge.target].end());
  ir::ForEachExitUse(block.terminator, need);
  for (size_t i = block.instructions.size(); i-- > index;) {
    for (const ir::ValueId result : block.instructions[i].results) live.erase(result);
    for (const ir::ValueId operand : block.instructions[i].operands) need(operand);
  }
  return live;
}

}  // namespace kernlift::lower
