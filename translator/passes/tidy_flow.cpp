#include "translator/passes/tidy_flow.h"

#include <algorithm>
#include <iterator>
#include <optional>
#include <utility>

#include "translator/ir/builder.h"
#include "translator/ir/op_table.h"
#include "translator/ir/walk.h"
#include "translator/passes/edit.h"
#include "translator/passes/evaluate.h"

namespace kernlift::passes {
namespace {

using ir::BlockId;
using ir::Exit;
using ir::Op;
using ir::ValueId;

/// The most instructions that are evaluated to lead an edge past a block.
constexpr size_t kMaxSkipped = 4;

class Tidier {
 public:
  explicit Tidier(ir::Function& function)
      : function_(function),
        builder_(function),
        facts_(function.values.size()),
        is_passable_(function.blocks.size(), false) {}

  bool Run() {
    FindPassableBlocks();
    // Last first, so that a chain of empty blocks is crossed in one step.
    for (size_t i = function_.blocks.size(); i-- > 0;) {
      const auto block = static_cast<BlockId>(i);
      for (ir::Edge& edge : function_.blocks[block].terminator.edges) {
        while (is_passable_[edge.target] && Thread(edge)) changed_ = true;
      }
    }
    for (const BlockId block : function_.blocks.ids()) {
      if (function_.blocks[block].terminator.exit == Exit::kBranch) changed_ |= RemoveBranch(block);
    }
    if (changed_) CompactBlocks(function_);
    return MergeBlocks() || changed_;
  }

 private:
  struct Facts {
    BlockId home{};
    uint32_t position = 0;  ///< Among its block's parameters.
    bool is_parameter = false;
    bool escapes = false;  ///< Its block cannot be skipped without losing it.
    std::optional<int64_t> bits;
  };

  void FindPassableBlocks() {
    IdVector<BlockId, bool> is_header(function_.blocks.size(), false);
    for (const BlockId id : function_.blocks.ids()) {
      const ir::Block& block = function_.blocks[id];
      for (uint32_t i = 0; i < block.parameters.size(); ++i) facts_[block.parameters[i]] = {id, i, true};
      for (const ir::Instruction& instruction : block.instructions) {
        for (const ValueId result : instruction.results) facts_[result].home = id;
        if (instruction.op == Op::kConstant) facts_[instruction.result()].bits = instruction.immediate;
      }
      ir::ForEachUse(block, [&](ValueId value) { facts_[value].escapes |= facts_[value].home != id; });
      for (const ir::Edge& edge : block.terminator.edges) {
        if (edge.target <= id) is_header[edge.target] = true;
        for (const ValueId argument : edge.arguments)
          facts_[argument].escapes |= !facts_[argument].is_parameter;
      }
    }
    for (const BlockId id : function_.blocks.ids()) {
      const ir::Block& block = function_.blocks[id];
      if (is_header[id] || block.terminator.edges.empty() || block.instructions.size() > kMaxSkipped)
        continue;
      bool is_passable = std::ranges::all_of(block.instructions, ir::IsPure, &ir::Instruction::op);
      ir::ForEachDefinition(block, [&](ValueId value) { is_passable &= !facts_[value].escapes; });
      is_passable_[id] = is_passable;
    }
  }

  /// What `value` is once `edge` has been taken.
  ValueId After(const ir::Edge& edge, ValueId value) const {
    const Facts& facts = facts_[value];
    return facts.is_parameter && facts.home == edge.target ? edge.arguments[facts.position] : value;
  }

  std::optional<int64_t> BitsAfter(const ir::Edge& edge, ValueId value) const {
    const Facts& facts = facts_[value];
    if (facts.bits || facts.is_parameter || facts.home != edge.target) return facts_[After(edge, value)].bits;
    const std::vector<ir::Instruction>& instructions = function_.blocks[edge.target].instructions;
    const ir::Instruction& definition = *std::ranges::find(instructions, value, &ir::Instruction::result);
    std::vector<int64_t> operands;
    for (const ValueId operand : definition.operands) {
      const std::optional<int64_t> bits = BitsAfter(edge, operand);
      if (!bits || builder_.TypeOf(operand).lanes > 1) return std::nullopt;
      operands.push_back(*bits);
    }
    if (operands.empty()) return std::nullopt;
    return Evaluate(definition.op, definition.immediate, builder_.TypeOf(definition.operands[0]).kind,
                    builder_.TypeOf(value).kind, operands);
  }

  bool Thread(ir::Edge& edge) const {
    const ir::Terminator& exit = function_.blocks[edge.target].terminator;
    const std::optional<int64_t> holds = exit.exit == Exit::kJump ? 1 : BitsAfter(edge, exit.operands[0]);
    if (!holds) return false;
    ir::Edge onward = exit.edges[*holds != 0 ? 0 : 1];
    for (ValueId& argument : onward.arguments) argument = After(edge, argument);
    edge = std::move(onward);
    return true;
  }

  /// Whether a block does nothing but fault, if anything gets there at all.
  bool IsDeadEnd(const ir::Block& block) const {
    if (block.terminator.exit != Exit::kUnreachable) return false;
    return block.instructions.empty() ||
           (block.parameters.empty() && block.instructions.size() == 1 &&
            block.instructions[0].op == Op::kCheck && facts_[block.instructions[0].operands[0]].bits == 0);
  }

  bool RemoveBranch(BlockId id) {
    ir::Terminator& branch = function_.blocks[id].terminator;
    const ValueId condition = branch.operands[0];
    builder_.MoveTo(id);
    builder_.SetLocation(branch.location);
    if (branch.edges[0].target == branch.edges[1].target) {
      std::vector<ValueId> arguments = branch.edges[0].arguments;
      for (size_t i = 0; i < arguments.size(); ++i) {
        const ValueId other = branch.edges[1].arguments[i];
        if (arguments[i] != other) arguments[i] = builder_.Select(condition, arguments[i], other);
      }
      builder_.Jump(branch.edges[0].target, std::move(arguments));
      return true;
    }
    for (const size_t side : {0U, 1U}) {
      const ir::Block& dead_end = function_.blocks[branch.edges[side].target];
      if (!IsDeadEnd(dead_end)) continue;
      for (ir::Instruction check : dead_end.instructions) {
        check.operands[0] = side == 0 ? builder_.Not(condition) : condition;
        function_.blocks[id].instructions.push_back(std::move(check));
      }
      builder_.Jump(branch.edges[1 - side].target, branch.edges[1 - side].arguments);
      return true;
    }
    return false;
  }

  bool MergeBlocks() {
    IdVector<BlockId, uint32_t> entries(function_.blocks.size(), 0);
    for (const ir::Block& block : function_.blocks) {
      for (const ir::Edge& edge : block.terminator.edges) ++entries[edge.target];
    }
    Replacements replacements;
    bool merged = false;
    for (ir::Block& block : function_.blocks) {
      while (block.terminator.exit == Exit::kJump && entries[block.terminator.edges[0].target] == 1) {
        const ir::Edge& edge = block.terminator.edges[0];
        ir::Block next = std::exchange(function_.blocks[edge.target], {});
        for (size_t i = 0; i < next.parameters.size(); ++i) {
          replacements.Set(next.parameters[i], edge.arguments[i]);
          std::string& name = function_.values[edge.arguments[i]].name;
          if (name.empty()) name = function_.values[next.parameters[i]].name;
        }
        std::ranges::move(next.instructions, std::back_inserter(block.instructions));
        block.terminator = std::move(next.terminator);
        merged = true;
      }
    }
    replacements.ApplyTo(function_);
    if (merged) CompactBlocks(function_);
    return merged;
  }

  ir::Function& function_;
  ir::Builder builder_;
  IdVector<ValueId, Facts> facts_;
  IdVector<BlockId, bool> is_passable_;
  bool changed_ = false;
};

}  // namespace

bool TidyFlow(ir::Function& function) { return Tidier(function).Run(); }

}  // namespace kernlift::passes
