#include "translator/passes/fold_values.h"

#include <algorithm>
#include <utility>

#include "translator/ir/op_table.h"
#include "translator/ir/walk.h"
#include "translator/passes/algebra.h"
#include "translator/passes/edit.h"

namespace kernlift::passes {
namespace {

using ir::BlockId;
using ir::Op;
using ir::ValueId;

class Folder {
 public:
  Folder(ir::Function& function, const IdVector<ir::MemoryId, bool>& is_written)
      : function_(function),
        is_written_(is_written),
        cfg_(function),
        table_(function, cfg_),
        states_(function.blocks.size(), State::kUnseen),
        taken_(function.blocks.size()) {}

  bool Run() {
    ReplaceTrivialParameters();
    for (const BlockId block : ir::DominatorPreorder(cfg_)) {
      const bool is_live = IsLive(block);
      if (is_live) FoldBlock(block);
      states_[block] = is_live ? State::kLive : State::kDead;
    }
    table_.Finish();
    if (edges_changed_) CompactBlocks(function_);
    if (changed_ || edges_changed_) return true;
    DropUnusedConstants();
    return false;
  }

 private:
  enum class State : uint8_t { kUnseen, kLive, kDead };
  struct TakenEdges {
    std::vector<const ir::Edge*> edges;
    BlockId last_source{};
  };

  /// Noting a fact makes constants, and no sweep follows a fold that changed nothing.
  void DropUnusedConstants() {
    const IdVector<ValueId, bool> is_used = ir::FindUsedValues(function_);
    std::erase_if(function_.blocks[ir::kEntryBlock].instructions, [&](const ir::Instruction& instruction) {
      return instruction.op == Op::kConstant && !is_used[instruction.result()];
    });
  }

  void Replace(ValueId value, ValueId replacement) {
    replacements_.Set(value, replacement);
    changed_ = true;
    std::string& name = function_.values[replacement].name;
    if (name.empty() && !table_.BitsOf(replacement)) name = function_.values[value].name;
  }

  /// Replaces the parameters of `block` for which `edges` bring one value, besides the parameter itself.
  bool ReplaceParameters(BlockId block, const std::vector<const ir::Edge*>& edges) {
    const std::vector<ValueId>& parameters = function_.blocks[block].parameters;
    bool replaced = false;
    for (size_t i = 0; i < parameters.size(); ++i) {
      if (replacements_.Find(parameters[i]) != parameters[i]) continue;
      ValueId only = kNo<ValueId>;
      const bool is_trivial = std::ranges::all_of(edges, [&](const ir::Edge* edge) {
        const ValueId argument = replacements_.Find(edge->arguments[i]);
        if (argument != parameters[i] && only == kNo<ValueId>) only = argument;
        return argument == parameters[i] || argument == only;
      });
      if (!is_trivial || only == kNo<ValueId>) continue;
      Replace(parameters[i], only);
      replaced = true;
    }
    return replaced;
  }

  // Each sweep settles one more level of nested loops.
  void ReplaceTrivialParameters() {
    const auto incoming = IncomingEdges(function_);
    for (bool replaced = true; replaced;) {
      replaced = false;
      for (const BlockId block : cfg_.order()) replaced |= ReplaceParameters(block, incoming[block]);
    }
  }

  bool IsUnseen(BlockId block) const { return states_[block] == State::kUnseen; }

  bool IsLive(BlockId block) const {
    if (block == ir::kEntryBlock || !taken_[block].edges.empty()) return true;
    return states_[cfg_.Dominator(block)] == State::kLive &&
           std::ranges::any_of(cfg_.Predecessors(block),
                               [&](BlockId from) { return IsUnseen(from) && !cfg_.Dominates(block, from); });
  }

  void LearnFromEdges(BlockId block) {
    if (std::ranges::any_of(cfg_.Predecessors(block), [&](BlockId from) { return IsUnseen(from); })) return;
    const auto& [edges, source] = taken_[block];
    ReplaceParameters(block, edges);
    if (edges.size() != 1) return;
    const ir::Terminator& exit = function_.blocks[source].terminator;
    if (exit.exit == ir::Exit::kBranch) table_.Assume(exit.operands[0], edges[0] == exit.edges.data());
  }

  void FoldBlock(BlockId id) {
    const auto resolve = [&](ValueId& value) {
      const ValueId found = replacements_.Find(value);
      value = table_.Refine(found);
      changed_ |= value != found;
    };
    ir::Block& block = function_.blocks[id];
    std::vector<ir::Instruction> instructions = table_.Enter(id);
    LearnFromEdges(id);
    for (ir::Instruction& instruction : instructions) {
      std::ranges::for_each(instruction.operands, resolve);
      if (IsTerm(instruction)) {
        FoldTerm(instruction);
      } else if (instruction.op != Op::kCheck) {
        block.instructions.push_back(std::move(instruction));
      } else if (!FoldCheck(block, std::move(instruction))) {
        return;
      }
    }
    ir::ForEachExitUse(block.terminator, resolve);
    if (block.terminator.exit == ir::Exit::kBranch) FoldBranch(block.terminator);
    for (const ir::Edge& edge : block.terminator.edges) {
      taken_[edge.target].edges.push_back(&edge);
      taken_[edge.target].last_source = id;
    }
  }

  bool IsTerm(const ir::Instruction& instruction) const {
    if (instruction.op == Op::kLoad) return !is_written_[instruction.As<ir::MemoryId>()];
    return ir::IsPure(instruction.op) && instruction.op != Op::kPack;
  }

  void FoldTerm(ir::Instruction& instruction) {
    const ValueId result = instruction.result();
    const auto operand = [&](size_t i) {
      return i < instruction.operands.size() ? instruction.operands[i] : kNo<ValueId>;
    };
    const Term term{instruction.op, table_.TypeOf(result), operand(0), operand(1),
                    operand(2),     instruction.immediate};
    table_.Rewrite(instruction, term);
    if (const ValueId folded = Reduce(table_, term); folded != result) Replace(result, folded);
  }

  /// Gives whether anything can come after it.
  bool FoldCheck(ir::Block& block, ir::Instruction check) {
    const ValueId condition = check.operands[0];
    const std::optional<int64_t> holds = table_.BitsOf(condition);
    if (holds == 1) return true;
    block.instructions.push_back(std::move(check));
    if (!holds) {
      table_.Assume(condition, true);
      return true;
    }
    edges_changed_ |= !block.terminator.edges.empty();
    block.terminator = {.exit = ir::Exit::kUnreachable, .location = block.instructions.back().location};
    return false;
  }

  void FoldBranch(ir::Terminator& branch) {
    const Term condition = table_.TermOf(branch.operands[0]);
    if (condition.op == Op::kNot) {
      branch.operands[0] = condition.a;
      std::swap(branch.edges[0], branch.edges[1]);
      edges_changed_ = true;
    } else if (condition.op == Op::kConstant) {
      branch = {ir::Exit::kJump, {}, {branch.edges[condition.immediate != 0 ? 0 : 1]}, branch.location};
      edges_changed_ = true;
    }
  }

  ir::Function& function_;
  const IdVector<ir::MemoryId, bool>& is_written_;
  ir::Cfg cfg_;  ///< Of the function as it came. Losing edges only adds to what dominates a block.
  ValueTable table_;
  Replacements replacements_;
  IdVector<BlockId, State> states_;
  IdVector<BlockId, TakenEdges> taken_;
  bool changed_ = false;
  bool edges_changed_ = false;
};

}  // namespace

bool FoldValues(ir::Function& function, const IdVector<ir::MemoryId, bool>& is_written) {
  return Folder(function, is_written).Run();
}

}  // namespace kernlift::passes
