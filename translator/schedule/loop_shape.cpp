#include "translator/schedule/loop_shape.h"

namespace kernlift::schedule {

using ir::BlockId;

bool Throws(const ir::Function& function, const ir::Edge& edge) {
  return function.blocks[edge.target].terminator.exit == ir::Exit::kUnreachable;
}

BlockId OnlyWayOut(const analysis::Structure& kernel, ir::LoopId loop) {
  auto test = kNo<BlockId>;
  for (const BlockId block : kernel.loops[loop].blocks) {
    for (const ir::Edge& edge : kernel.function.blocks[block].terminator.edges) {
      if (kernel.loops.Contains(loop, edge.target) || Throws(kernel.function, edge)) continue;
      if (test != kNo<BlockId>) return kNo<BlockId>;
      test = block;
    }
  }
  return test;
}

size_t OperationsIn(const ir::Block& block) {
  constexpr size_t kFunctionOperations = 16;
  size_t operations = 0;
  for (const ir::Instruction& instruction : block.instructions) {
    if (instruction.operands.empty() || instruction.op == ir::Op::kCheck || instruction.op == ir::Op::kBelow)
      continue;
    operations += instruction.op == ir::Op::kMath ? kFunctionOperations : 1;
  }
  return operations;
}

void RedirectEntries(const analysis::Structure& structure, ir::LoopId loop, BlockId target,
                     ir::Function& function) {
  const BlockId header = structure.loops[loop].header;
  for (const BlockId from : structure.cfg.Predecessors(header)) {
    if (structure.loops.Contains(loop, from)) continue;
    for (ir::Edge& edge : function.blocks[from].terminator.edges) {
      if (edge.target == header) edge.target = target;
    }
  }
}

}  // namespace kernlift::schedule
