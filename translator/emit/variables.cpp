#include "translator/emit/variables.h"

#include <ranges>

#include "translator/ir/op_table.h"
#include "translator/ir/walk.h"

namespace kernlift::emit {
namespace {

constexpr int kMaxExpressionDepth = 4;

bool MayWrap(const ir::Instruction& instruction) {
  const ir::Op op = instruction.op;
  return (op == ir::Op::kAdd || op == ir::Op::kSub || op == ir::Op::kMul) &&
         instruction.immediate != ir::kNoWrap;
}

}  // namespace

Variables::Variables(const ir::Function& function, const ir::Cfg& cfg) : facts_(function.values.size()) {
  for (const ir::BlockId id : cfg.order())
    ir::ForEachUse(function.blocks[id], [&](ir::ValueId value) { ++facts_[value].uses; });
  // Blocks may share parameters.
  IdVector<ir::ValueId, bool> is_declared(function.values.size());
  for (const ir::ValueId parameter : function.blocks[ir::kEntryBlock].parameters)
    is_declared[parameter] = true;
  for (const ir::BlockId id : cfg.order()) {
    const ir::Block& block = function.blocks[id];
    ChooseInline(function, block);
    for (const ir::Instruction& instruction : block.instructions) {
      if (MayWrap(instruction)) facts_[instruction.result()].may_have_wrapped = true;
    }
    ir::ForEachDefinition(block, [&](ir::ValueId value) {
      if (IsInline(value) || is_declared[value]) return;
      is_declared[value] = true;
      locals_.push_back(value);
    });
  }
}

// Walks backwards, folding each value into the statement after it if that is its only use.
void Variables::ChooseInline(const ir::Function& function, const ir::Block& block) {
  const auto use = [&](const std::vector<ir::ValueId>& operands, int depth) {
    for (const ir::ValueId operand : operands) {
      facts_[operand].statement = statement_;
      facts_[operand].depth = depth;
    }
  };
  ++statement_;
  use(block.terminator.exit == ir::Exit::kJump ? block.terminator.edges[0].arguments
                                               : block.terminator.operands,
      1);
  for (const ir::Instruction& instruction : std::views::reverse(block.instructions)) {
    if (!ir::HasEffect(instruction.op)) {
      Facts& facts = facts_[instruction.result()];
      const bool folds = facts.uses == 1 && facts.statement == statement_ &&
                         facts.depth <= kMaxExpressionDepth &&
                         function.values[instruction.result()].name.empty();
      if (folds || instruction.operands.empty()) {
        facts.definition = &instruction;
        use(instruction.operands, facts.depth + 1);
        continue;
      }
    }
    ++statement_;
    use(instruction.operands, 1);
  }
}

}  // namespace kernlift::emit
