#include "translator/passes/convert_branches.h"

#include <algorithm>
#include <iterator>

#include "translator/ir/op_table.h"
#include "translator/passes/edit.h"
#include "translator/passes/tidy_flow.h"

namespace kernlift::passes {
namespace {

/// Instructions and selects together: about what a divergent branch costs.
constexpr size_t kMaxCost = 10;

bool IsCheap(const ir::Instruction& instruction) {
  const ir::Op op = instruction.op;
  return ir::IsPure(op) && op != ir::Op::kDiv && op != ir::Op::kRem && op != ir::Op::kMath;
}

/// Runs the arms of `head`'s branch before it, if its edges then have one target.
bool HoistArms(ir::Function& function, ir::Block& head,
               const IdVector<ir::BlockId, std::vector<const ir::Edge*>>& incoming) {
  std::vector<ir::Edge> edges = head.terminator.edges;
  std::vector<ir::Block*> arms;
  size_t cost = 0;
  for (ir::Edge& edge : edges) {
    ir::Block& arm = function.blocks[edge.target];
    if (incoming[edge.target].size() != 1 || !arm.parameters.empty() ||
        arm.terminator.exit != ir::Exit::kJump || !std::ranges::all_of(arm.instructions, IsCheap)) {
      continue;
    }
    cost += std::ranges::count_if(arm.instructions,
                                  [](const ir::Instruction& each) { return !each.operands.empty(); });
    arms.push_back(&arm);
    edge = arm.terminator.edges[0];
  }
  if (arms.empty() || edges[0].target != edges[1].target) return false;
  for (size_t i = 0; i < edges[0].arguments.size(); ++i)
    cost += edges[0].arguments[i] != edges[1].arguments[i] ? 1 : 0;
  if (cost > kMaxCost) return false;
  for (ir::Block* arm : arms) {
    std::ranges::move(arm->instructions, std::back_inserter(head.instructions));
    *arm = {.terminator = {ir::Exit::kUnreachable}};
  }
  head.terminator.edges = edges;
  return true;
}

}  // namespace

void ConvertBranches(ir::Module& module) {
  for (ir::Function& function : module.functions) {
    CompactBlocks(function);
    // Each level of nesting adds a select to the cost.
    for (size_t level = 0; level < kMaxCost; ++level) {
      bool hoisted = false;
      const auto incoming = IncomingEdges(function);
      for (ir::Block& block : function.blocks) {
        if (block.terminator.exit == ir::Exit::kBranch) hoisted |= HoistArms(function, block, incoming);
      }
      if (!hoisted) break;
      CompactBlocks(function);
      TidyFlow(function);
    }
  }
}

}  // namespace kernlift::passes
