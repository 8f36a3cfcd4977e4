#include "translator/passes/convert_branches.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <optional>

#include "translator/ir/op_table.h"
#include "translator/ir/walk.h"
#include "translator/passes/edit.h"
#include "translator/passes/tidy_flow.h"

namespace kernlift::passes {
namespace {

/// Instructions and selects together: about what a divergent branch costs.
constexpr size_t kMaxCost = 10;

bool IsCheap(const ir::Instruction& instruction) {
  return ir::IsPure(instruction.op) && !ir::IsSlow(instruction.op);
}

/// For each test of two ints for equality, neither of them a constant: the edge that is taken if they differ.
std::map<ir::ValueId, size_t> FindLikelyEdges(const ir::Function& function) {
  IdVector<ir::ValueId, bool> is_constant(function.values.size());
  ir::ForEachInstruction(function, [&](const ir::Instruction& instruction) {
    if (instruction.op == ir::Op::kConstant) is_constant[instruction.result()] = true;
  });
  const auto varies = [&](ir::ValueId value) {
    return function.values[value].type == ir::kI32 && !is_constant[value];
  };
  std::map<ir::ValueId, size_t> edges;
  ir::ForEachInstruction(function, [&](const ir::Instruction& test) {
    if ((test.op == ir::Op::kEq || test.op == ir::Op::kNe) && std::ranges::all_of(test.operands, varies))
      edges[test.result()] = test.op == ir::Op::kNe ? 0 : 1;
  });
  return edges;
}

/// Runs the arms of `head`'s branch before it, if its edges then have one target. The `likely` arm is free.
bool HoistArms(ir::Function& function, ir::Block& head, std::optional<size_t> likely,
               const IdVector<ir::BlockId, std::vector<const ir::Edge*>>& incoming) {
  std::vector<ir::Edge> edges = head.terminator.edges;
  std::vector<ir::Block*> arms;
  size_t cost = 0;
  for (size_t i = 0; i < edges.size(); ++i) {
    ir::Edge& edge = edges[i];
    ir::Block& arm = function.blocks[edge.target];
    const auto may_hoist = [&](const ir::Instruction& each) {
      return likely == i ? ir::IsPure(each.op) : IsCheap(each);
    };
    if (incoming[edge.target].size() != 1 || !arm.parameters.empty() ||
        arm.terminator.exit != ir::Exit::kJump || !std::ranges::all_of(arm.instructions, may_hoist)) {
      continue;
    }
    if (likely != i) {
      cost += std::ranges::count_if(arm.instructions,
                                    [](const ir::Instruction& each) { return !each.operands.empty(); });
    }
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

void Convert(ir::Function& function, const std::map<ir::ValueId, size_t>& likely_edges) {
  CompactBlocks(function);
  // Each level of nesting adds a select to the cost.
  for (size_t level = 0; level < kMaxCost; ++level) {
    bool hoisted = false;
    const auto incoming = IncomingEdges(function);
    for (ir::Block& block : function.blocks) {
      if (block.terminator.exit != ir::Exit::kBranch) continue;
      const auto likely = likely_edges.find(block.terminator.operands[0]);
      hoisted |=
          HoistArms(function, block,
                    likely == likely_edges.end() ? std::nullopt : std::optional(likely->second), incoming);
    }
    if (!hoisted) break;
    CompactBlocks(function);
    TidyFlow(function);
  }
}

}  // namespace

void ConvertBranches(ir::Module& module) {
  for (ir::Function& function : module.functions) Convert(function, {});
}

void ConvertLikelyBranches(ir::Function& function) { Convert(function, FindLikelyEdges(function)); }

}  // namespace kernlift::passes
