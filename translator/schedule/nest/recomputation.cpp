#include "translator/schedule/nest/recomputation.h"

#include <algorithm>

#include "translator/ir/op_table.h"

namespace kernlift::schedule {

ir::ValueId Recomputation::Of(ir::ValueId value) {
  if (const auto found = known_.find(value); found != known_.end()) return found->second;
  const std::optional<ir::ValueId> given = source_(value);
  const ir::ValueId result = given ? *given : Compute(value);
  return known_[value] = result;
}

ir::ValueId Recomputation::Require(ir::ValueId value) {
  const ir::ValueId result = Of(value);
  has_failed_ |= result == kNo<ir::ValueId>;
  return result != kNo<ir::ValueId> ? result : code_.Constant(code_.TypeOf(value), 0);
}

ir::ValueId Recomputation::Compute(ir::ValueId value) {
  const analysis::Structure& kernel = survey_.kernel();
  const ir::Instruction* instruction = kernel.definitions[value].instruction;
  if (instruction == nullptr) return kNo<ir::ValueId>;
  const bool reads_input =
      instruction->op == ir::Op::kLoad &&
      survey_.module.memories[instruction->As<ir::MemoryId>()].space == ir::Space::kGlobal &&
      !survey_.is_written[instruction->As<ir::MemoryId>()];
  if (!reads_input && !ir::IsPure(instruction->op)) return kNo<ir::ValueId>;
  Values operands;
  for (const ir::ValueId operand : instruction->operands) {
    if (operands.emplace_back(Of(operand)) == kNo<ir::ValueId>) return kNo<ir::ValueId>;
  }
  const ir::Value& original = kernel.function.values[value];
  return code_.Named(code_.Copy(*instruction, {original.type}, operands)[0], original.name);
}

std::vector<Guard> GuardsOf(const analysis::Structure& kernel, ir::BlockId block) {
  std::vector<Guard> guards;
  for (; block != ir::kEntryBlock; block = kernel.cfg.Dominator(block)) {
    const auto enters = [&](ir::BlockId from) { return !kernel.cfg.Dominates(block, from); };
    const ir::Terminator& end = kernel.function.blocks[kernel.cfg.Dominator(block)].terminator;
    if (end.exit == ir::Exit::kBranch && std::ranges::count_if(kernel.cfg.Predecessors(block), enters) == 1)
      guards.push_back({end.operands[0], end.edges[0].target == block});
  }
  std::ranges::reverse(guards);
  return guards;
}

}  // namespace kernlift::schedule
