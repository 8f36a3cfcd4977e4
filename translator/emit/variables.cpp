#include "translator/emit/variables.h"

#include <ranges>
#include <utility>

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

Variables::Variables(const ir::Function& function, const ir::Cfg& cfg, const Structure& structure)
    : facts_(function.values.size()), declared_(structure.scopes.size()) {
  for (const ir::BlockId id : cfg.order()) {
    const ir::Block& block = function.blocks[id];
    ir::ForEachDefinition(block, [&](ir::ValueId value) { facts_[value].block = id; });
    for (const ir::Instruction& instruction : block.instructions) {
      for (const ir::ValueId result : instruction.results) Widen(result, structure.homes[id], structure);
      if (MayWrap(instruction)) facts_[instruction.result()].may_have_wrapped = true;
    }
    for (const ir::Edge& edge : block.terminator.edges) {
      for (const ir::ValueId parameter : function.blocks[edge.target].parameters) {
        Widen(parameter, structure.homes[id], structure);
      }
    }
  }
  for (const ir::BlockId id : cfg.order()) {
    ir::ForEachUse(function.blocks[id], [&](ir::ValueId value) {
      Facts& facts = facts_[value];
      ++facts.uses;
      facts.is_dominating &= cfg.Dominates(facts.block, id);
      Widen(value, facts.is_dominating ? structure.homes[id] : kFunctionScope, structure);
    });
  }
  for (const ir::BlockId id : cfg.order()) ChooseStorage(function, function.blocks[id], structure.homes[id]);
  for (const ir::ValueId parameter : function.blocks[ir::kEntryBlock].parameters) {
    facts_[parameter].scope = kNo<ScopeId>;
  }
  for (const ir::ValueId value : facts_.ids()) {
    const Facts& facts = facts_[value];
    if (facts.storage == Storage::kVariable && facts.scope != kNo<ScopeId>)
      declared_[facts.scope].push_back(value);
  }
}

void Variables::Widen(ir::ValueId value, ScopeId scope, const Structure& structure) {
  ScopeId& common = facts_[value].scope;
  if (common == kNo<ScopeId>) common = scope;
  while (common != scope) {
    if (structure.scopes[common].depth < structure.scopes[scope].depth) std::swap(common, scope);
    common = structure.scopes[common].parent;
  }
}

// Walks backwards, folding each value into the statement after it if that is its only use.
void Variables::ChooseStorage(const ir::Function& function, const ir::Block& block, ScopeId home) {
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
        facts.storage = Storage::kInline;
        facts.definition = &instruction;
        use(instruction.operands, facts.depth + 1);
        continue;
      }
    }
    ++statement_;
    use(instruction.operands, 1);
    if (instruction.results.empty()) continue;
    Facts& facts = facts_[instruction.result()];
    if (facts.is_dominating && facts.scope == home) facts.storage = Storage::kInitialised;
  }
}

}  // namespace kernlift::emit
