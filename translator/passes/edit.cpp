#include "translator/passes/edit.h"

#include <algorithm>
#include <utility>

#include "translator/ir/cfg.h"
#include "translator/ir/walk.h"

namespace kernlift::passes {

using ir::ValueId;

void Replacements::Set(ValueId value, ValueId replacement) {
  if (!next_.Has(value)) next_.resize(Index(value) + 1, kNo<ValueId>);
  next_[value] = replacement;
}

ValueId Replacements::Find(ValueId value) {
  ValueId last = value;
  while (next_.Has(last) && next_[last] != kNo<ValueId>) last = next_[last];
  while (value != last) value = std::exchange(next_[value], last);
  return last;
}

void Replacements::ApplyTo(ir::Function& function) {
  if (next_.empty()) return;
  for (ir::Block& block : function.blocks)
    ir::ForEachUse(block, [&](ValueId& value) { value = Find(value); });
}

IdVector<ir::BlockId, std::vector<const ir::Edge*>> IncomingEdges(const ir::Function& function) {
  IdVector<ir::BlockId, std::vector<const ir::Edge*>> incoming(function.blocks.size());
  for (const ir::Block& block : function.blocks) {
    for (const ir::Edge& edge : block.terminator.edges) incoming[edge.target].push_back(&edge);
  }
  return incoming;
}

void CompactBlocks(ir::Function& function) {
  const ir::Cfg cfg(function);
  IdVector<ir::BlockId, ir::Block> blocks;
  for (const ir::BlockId id : cfg.order()) {
    for (ir::Edge& edge : function.blocks[id].terminator.edges) {
      edge.target = static_cast<ir::BlockId>(cfg.PositionOf(edge.target));
    }
    blocks.Add(std::move(function.blocks[id]));
  }
  function.blocks = std::move(blocks);
}

void CompactValues(ir::Function& function) {
  IdVector<ValueId, ir::Value> values;
  IdVector<ValueId, ValueId> renumbered(function.values.size(), kNo<ValueId>);
  for (ir::Block& block : function.blocks) {
    ir::ForEachDefinition(block, [&](ValueId& value) {
      renumbered[value] = values.Add(std::move(function.values[value]));
      value = renumbered[value];
    });
  }
  for (ir::Block& block : function.blocks)
    ir::ForEachUse(block, [&](ValueId& value) { value = renumbered[value]; });
  function.values = std::move(values);
}

void CompactFunctions(ir::Module& module) {
  std::vector<ir::FunctionId> reached = ir::CalleesFirst(module);
  if (reached.size() == module.functions.size()) return;
  std::ranges::sort(reached);
  IdVector<ir::FunctionId, ir::Function> functions;
  IdVector<ir::FunctionId, ir::FunctionId> renumbered(module.functions.size());
  for (const ir::FunctionId id : reached) renumbered[id] = functions.Add(std::move(module.functions[id]));
  for (ir::Function& function : functions) {
    ir::ForEachInstruction(function, [&](ir::Instruction& instruction) {
      if (instruction.op != ir::Op::kCall) return;
      instruction.immediate = static_cast<int64_t>(renumbered[instruction.As<ir::FunctionId>()]);
    });
  }
  module.functions = std::move(functions);
}

}  // namespace kernlift::passes
