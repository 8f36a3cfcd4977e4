#include "translator/ir/walk.h"

#include <utility>

namespace kernlift::ir {

IdVector<ValueId, bool> FindUsedValues(const Function& function) {
  IdVector<ValueId, bool> is_used(function.values.size());
  for (const Block& block : function.blocks) ForEachUse(block, [&](ValueId value) { is_used[value] = true; });
  return is_used;
}

std::vector<BlockId> DominatorPreorder(const Cfg& cfg) {
  std::vector<BlockId> order;
  std::vector<BlockId> pending{kEntryBlock};
  while (!pending.empty()) {
    order.push_back(pending.back());
    pending.pop_back();
    const std::vector<BlockId>& children = cfg.Dominated(order.back());
    pending.insert(pending.end(), children.rbegin(), children.rend());
  }
  return order;
}

std::optional<std::vector<FunctionId>> TryCalleesFirst(const Module& module) {
  enum class State : uint8_t { kUnseen, kOpen, kDone };
  IdVector<FunctionId, State> states(module.functions.size(), State::kUnseen);
  std::vector<FunctionId> order;
  std::vector<FunctionId> pending{kKernelFunction};
  bool has_cycle = false;
  while (!pending.empty()) {
    const FunctionId function = pending.back();
    if (states[function] != State::kUnseen) {
      pending.pop_back();
      if (std::exchange(states[function], State::kDone) == State::kOpen) order.push_back(function);
      continue;
    }
    states[function] = State::kOpen;
    ForEachInstruction(module.functions[function], [&](const Instruction& instruction) {
      if (instruction.op != Op::kCall) return;
      const auto callee = instruction.As<FunctionId>();
      has_cycle |= states[callee] == State::kOpen;
      if (states[callee] == State::kUnseen) pending.push_back(callee);
    });
  }
  if (has_cycle) return std::nullopt;
  return order;
}

std::vector<FunctionId> CalleesFirst(const Module& module) {
  std::optional<std::vector<FunctionId>> order = TryCalleesFirst(module);
  if (!order) KL_UNREACHABLE();
  return *std::move(order);
}

}  // namespace kernlift::ir
