#pragma once

#include <optional>
#include <vector>

#include "translator/ir/cfg.h"
#include "translator/ir/ir.h"

namespace kernlift::ir {

/// Calls `visit` with a reference to each value that a terminator reads.
template <typename AnyTerminator, typename Visit>
void ForEachExitUse(AnyTerminator& terminator, const Visit& visit) {
  for (auto& operand : terminator.operands) visit(operand);
  for (auto& edge : terminator.edges) {
    for (auto& argument : edge.arguments) visit(argument);
  }
}

/// Calls `visit` with a reference to each value that a block reads.
template <typename AnyBlock, typename Visit>
void ForEachUse(AnyBlock& block, const Visit& visit) {
  for (auto& instruction : block.instructions) {
    for (auto& operand : instruction.operands) visit(operand);
  }
  ForEachExitUse(block.terminator, visit);
}

/// Calls `visit` with a reference to each value that a block defines.
template <typename AnyBlock, typename Visit>
void ForEachDefinition(AnyBlock& block, const Visit& visit) {
  for (auto& parameter : block.parameters) visit(parameter);
  for (auto& instruction : block.instructions) {
    for (auto& result : instruction.results) visit(result);
  }
}

template <typename AnyFunction, typename Visit>
void ForEachInstruction(AnyFunction& function, const Visit& visit) {
  for (auto& block : function.blocks) {
    for (auto& instruction : block.instructions) visit(instruction);
  }
}

/// Marks the values that an instruction or a terminator uses.
IdVector<ValueId, bool> FindUsedValues(const Function& function);

/// Marks, among `count` ids, the pending ones and all that they lead to. `next` gives the ids that one leads
/// to directly.
template <typename Id, typename Next>
IdVector<Id, bool> Reach(size_t count, std::vector<Id> pending, const Next& next) {
  IdVector<Id, bool> is_reached(count);
  while (!pending.empty()) {
    const Id id = pending.back();
    pending.pop_back();
    if (is_reached[id]) continue;
    is_reached[id] = true;
    const auto& following = next(id);
    pending.insert(pending.end(), following.begin(), following.end());
  }
  return is_reached;
}

/// The reachable blocks in preorder of the dominator tree: those that a block dominates directly follow it.
/// In a reducible function only back edges lead to an earlier block.
std::vector<BlockId> DominatorPreorder(const Cfg& cfg);

/// The functions that the kernel reaches, each after all that it calls; nothing if calls form a cycle.
std::optional<std::vector<FunctionId>> TryCalleesFirst(const Module& module);
/// The same for a valid module.
std::vector<FunctionId> CalleesFirst(const Module& module);

}  // namespace kernlift::ir
