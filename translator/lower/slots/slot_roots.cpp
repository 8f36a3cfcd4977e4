#include "translator/lower/slots/slot_roots.h"

#include <set>
#include <span>
#include <utility>

#include "translator/ir/walk.h"

namespace kernlift::lower {

using ir::BlockId;
using ir::ValueId;

SlotRoots::SlotRoots(const ir::Function& function)
    : function_(function),
      cfg_(function),
      is_constant_(function.values.size(), false),
      flows_to_(function.values.size()),
      live_out_(function.blocks.size()) {
  for (const BlockId block : cfg_.order()) NoteFlow(function.blocks[block]);
  FindLiveness();
}

void SlotRoots::NoteFlow(const ir::Block& block) {
  const auto flow = [&](ValueId from, ValueId to) {
    if (IsSlot(from) && IsSlot(to)) flows_to_[from].push_back(to);
  };
  for (const ir::Instruction& instruction : block.instructions) {
    for (const ValueId result : instruction.results) {
      is_constant_[result] = instruction.op == ir::Op::kConstant;
      for (const ValueId operand : instruction.operands) flow(operand, result);
    }
  }
  for (const ir::Edge& edge : block.terminator.edges) {
    for (size_t i = 0; i < edge.arguments.size(); ++i)
      flow(edge.arguments[i], function_.blocks[edge.target].parameters[i]);
  }
}

// From each use back to the definition.
void SlotRoots::FindLiveness() {
  IdVector<ValueId, BlockId> home(function_.values.size(), kNo<BlockId>);
  IdVector<ValueId, std::vector<BlockId>> users(function_.values.size());
  for (const BlockId block : cfg_.order()) {
    ir::ForEachDefinition(function_.blocks[block], [&](ValueId value) { home[value] = block; });
    ir::ForEachUse(function_.blocks[block], [&](ValueId value) {
      if (IsSlot(value)) users[value].push_back(block);
    });
  }
  for (const ValueId value : users.ids()) {
    for (std::vector<BlockId>& pending = users[value]; !pending.empty();) {
      const BlockId block = pending.back();
      pending.pop_back();
      if (block == home[value]) continue;
      for (const BlockId from : cfg_.Predecessors(block)) {
        if (!live_out_[from].empty() && live_out_[from].back() == value) continue;
        live_out_[from].push_back(value);
        pending.push_back(from);
      }
    }
  }
}

bool SlotRoots::Repeats(BlockId block) const {
  IdVector<BlockId, bool> seen(function_.blocks.size(), false);
  for (std::vector<BlockId> pending{block}; !pending.empty() && !seen[block];) {
    const BlockId next = pending.back();
    pending.pop_back();
    for (const BlockId from : cfg_.Predecessors(next)) {
      if (!seen[from]) pending.push_back(from);
      seen[from] = true;
    }
  }
  return seen[block];
}

std::vector<ValueId> SlotRoots::LiveAcross(BlockId block, size_t index) const {
  const ir::Block& code = function_.blocks[block];
  std::set<ValueId> live(live_out_[block].begin(), live_out_[block].end());
  const auto use = [&](ValueId value) {
    if (IsSlot(value)) live.insert(value);
  };
  ir::ForEachExitUse(code.terminator, use);
  for (size_t at = code.instructions.size(); at-- > index;) {
    for (const ValueId result : code.instructions[at].results) live.erase(result);
    for (const ValueId operand : code.instructions[at].operands) use(operand);
  }
  return {live.begin(), live.end()};
}

IdVector<ValueId, bool> SlotRoots::Copies(std::vector<ValueId> sources) const {
  return ir::Reach(function_.values.size(), std::move(sources),
                   [&](ValueId value) { return std::span(flows_to_[value]); });
}

}  // namespace kernlift::lower
