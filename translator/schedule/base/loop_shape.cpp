#include "translator/schedule/base/loop_shape.h"

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "translator/ir/walk.h"

namespace kernlift::schedule {

using ir::BlockId;
using ir::ValueId;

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

const ir::Edge& BackEdgeOf(const analysis::Structure& kernel, ir::LoopId loop) {
  const std::vector<ir::Edge>& edges =
      kernel.function.blocks[kernel.loops[loop].latches.at(0)].terminator.edges;
  return *std::ranges::find(edges, kernel.loops[loop].header, &ir::Edge::target);
}

bool IsReduction(const analysis::Structure& kernel, ir::LoopId loop, size_t parameter) {
  using ir::Op;
  const ValueId carried = kernel.function.blocks[kernel.loops[loop].header].parameters.at(parameter);
  std::set<ValueId> partial{carried};
  std::set<Op> operations;
  for (const BlockId block : kernel.loops[loop].blocks) {
    for (const ir::Instruction& instruction : kernel.function.blocks[block].instructions) {
      if (std::ranges::none_of(instruction.operands, [&](ValueId value) { return partial.contains(value); }))
        continue;
      if (!ir::IsPure(instruction.op)) return false;
      partial.insert(instruction.result());
      if (instruction.op != Op::kSelect)
        operations.insert(instruction.op == Op::kSub ? Op::kAdd : instruction.op);
    }
  }
  // A comparison that selects is a minimum or a maximum.
  constexpr std::array kFolds{Op::kAdd, Op::kMul, Op::kAnd, Op::kOr, Op::kXor,
                              Op::kMin, Op::kMax, Op::kLt,  Op::kLe};
  return kernel.function.values[carried].type.IsInteger() && operations.size() == 1 &&
         std::ranges::count(kFolds, *operations.begin()) > 0 &&
         partial.contains(BackEdgeOf(kernel, loop).arguments.at(parameter));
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

void Decide(ir::Terminator& test, size_t edge) {
  test = {.exit = ir::Exit::kJump, .edges = {test.edges.at(edge)}, .location = test.location};
}

std::map<ValueId, ValueId> CopyIteration(const std::vector<BlockId>& blocks, BlockId next,
                                         ir::Function& item) {
  std::map<ValueId, ValueId> copies;
  const size_t first = item.blocks.size();
  for (const BlockId id : blocks) {
    ir::Block block = item.blocks[id];
    ir::ForEachDefinition(block, [&](ValueId& value) {
      const ValueId copy = item.values.Add(item.values[value]);
      copies[std::exchange(value, copy)] = copy;
    });
    ir::ForEachUse(block, [&](ValueId& value) {
      if (const auto copy = copies.find(value); copy != copies.end()) value = copy->second;
    });
    for (ir::Edge& edge : block.terminator.edges) {
      const auto position = static_cast<size_t>(std::ranges::find(blocks, edge.target) - blocks.begin());
      if (position < blocks.size())
        edge.target = position == 0 ? next : static_cast<BlockId>(first + position);
    }
    item.blocks.Add(std::move(block));
  }
  return copies;
}

}  // namespace kernlift::schedule
