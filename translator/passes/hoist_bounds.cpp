#include "translator/passes/hoist_bounds.h"

#include <algorithm>
#include <vector>

#include "translator/ir/loops.h"
#include "translator/ir/op_table.h"
#include "translator/ir/walk.h"

namespace kernlift::passes {
namespace {

IdVector<ir::MemoryId, bool> FindUnchanging(const ir::Module& module) {
  IdVector<ir::MemoryId, bool> unchanging;
  for (const ir::Memory& memory : module.memories) unchanging.Add(memory.space == ir::Space::kGlobal);
  for (const ir::Function& function : module.functions) {
    ir::ForEachInstruction(function, [&](const ir::Instruction& each) {
      if (ir::IsAccess(each.op) && each.op != ir::Op::kLoad) unchanging[each.As<ir::MemoryId>()] = false;
    });
  }
  return unchanging;
}

// The only block that enters the loop, if it does nothing else; or else `kNo`.
ir::BlockId PreheaderOf(const ir::Function& function, const ir::Cfg& cfg, const ir::Loop& loop) {
  const ir::BlockId above = cfg.Dominator(loop.header);
  const bool is_alone = cfg.Predecessors(loop.header).size() == loop.latches.size() + 1;
  return is_alone && function.blocks[above].terminator.exit == ir::Exit::kJump ? above : kNo<ir::BlockId>;
}

// Nothing in a header can be defined in another block of its loop.
void HoistFrom(ir::Block& header, ir::Block& preheader, const IdVector<ir::MemoryId, bool>& unchanging) {
  std::vector<ir::ValueId> varying = header.parameters;
  std::vector<ir::Instruction> early;
  std::vector<ir::Instruction> rest;
  bool follows_effect = false;
  for (const ir::Instruction& each : header.instructions) {
    const bool is_fixed =
        each.op == ir::Op::kCheck || (each.op == ir::Op::kLoad && unchanging[each.As<ir::MemoryId>()]);
    const bool moves = (ir::IsPure(each.op) || (is_fixed && !follows_effect)) &&
                       std::ranges::find_first_of(each.operands, varying) == each.operands.end();
    (moves ? early : rest).push_back(each);
    if (moves) continue;
    varying.insert(varying.end(), each.results.begin(), each.results.end());
    follows_effect |= ir::HasEffect(each.op);
  }
  if (std::ranges::count(early, ir::Op::kLoad, &ir::Instruction::op) == 0) return;
  preheader.instructions.insert(preheader.instructions.end(), early.begin(), early.end());
  header.instructions = std::move(rest);
}

}  // namespace

void HoistBounds(ir::Module& module) {
  const IdVector<ir::MemoryId, bool> unchanging = FindUnchanging(module);
  for (ir::Function& function : module.functions) {
    const ir::Cfg cfg(function);
    const ir::Loops loops(function, cfg);
    for (const ir::Loop& loop : loops.all()) {
      const ir::BlockId preheader = PreheaderOf(function, cfg, loop);
      if (preheader != kNo<ir::BlockId> && function.blocks[loop.header].terminator.exit == ir::Exit::kBranch)
        HoistFrom(function.blocks[loop.header], function.blocks[preheader], unchanging);
    }
  }
}

}  // namespace kernlift::passes
