#include "translator/analysis/lost_totals.h"

#include <algorithm>
#include <set>

#include "translator/ir/op_table.h"
#include "translator/ir/walk.h"
#include "translator/support/format.h"
#include "translator/types/codes.h"

namespace kernlift::analysis {
namespace {

/// Follows what one function reads of the field.
class FieldFlow {
 public:
  FieldFlow(const ir::Function& function, ir::MemoryId field) : function_(function), field_(field) {
    for (size_t known = SIZE_MAX; known != derived_.size() && !is_used;) {
      known = derived_.size();
      for (const ir::Block& block : function.blocks) {
        for (const ir::Instruction& instruction : block.instructions) Follow(instruction);
        Follow(block.terminator);
      }
    }
  }

  /// Whether the value may bear on anything but the field.
  bool is_used = false;
  /// A store whose value or occurrence depends on it.
  const ir::Instruction* update = nullptr;

 private:
  bool Accesses(const ir::Instruction& instruction, ir::Op op) const {
    return instruction.op == op && instruction.As<ir::MemoryId>() == field_;
  }

  template <typename Values>
  bool IsAnyDerived(const Values& values) const {
    return std::ranges::any_of(values, [&](ir::ValueId value) { return derived_.contains(value); });
  }

  void Follow(const ir::Instruction& instruction) {
    if (!Accesses(instruction, ir::Op::kLoad) && !IsAnyDerived(instruction.operands)) return;
    if (Accesses(instruction, ir::Op::kStore)) {
      update = &instruction;
    } else if (ir::HasEffect(instruction.op)) {
      is_used = true;
    } else {
      derived_.insert(instruction.results.begin(), instruction.results.end());
    }
  }

  void Follow(const ir::Terminator& end) {
    if (IsAnyDerived(end.operands)) {
      is_used |= end.exit != ir::Exit::kBranch ||
                 !(OnlyUpdates(end.edges[0], end.edges[1]) || OnlyUpdates(end.edges[1], end.edges[0]));
    }
    for (const ir::Edge& edge : end.edges) {
      for (size_t i = 0; i < edge.arguments.size(); ++i) {
        if (derived_.contains(edge.arguments[i]))
          derived_.insert(function_.blocks[edge.target].parameters[i]);
      }
    }
  }

  /// Whether one way of a branch stores to the field and then joins the other, as in `if (x > max) max = x`.
  bool OnlyUpdates(const ir::Edge& way, const ir::Edge& other) {
    const ir::Instruction* store = nullptr;
    const ir::Edge rejoin = PastEmptyBlock(other);
    std::set<ir::BlockId> passed;
    const ir::Edge* edge = &way;
    while (edge->target != rejoin.target) {
      const ir::Block& block = function_.blocks[edge->target];
      if (block.terminator.exit != ir::Exit::kJump || !passed.insert(edge->target).second) return false;
      for (const ir::Instruction& instruction : block.instructions) {
        if (Accesses(instruction, ir::Op::kStore)) {
          store = &instruction;
        } else if (ir::HasEffect(instruction.op) && instruction.op != ir::Op::kCheck) {
          return false;
        }
      }
      edge = &block.terminator.edges.front();
    }
    if (store == nullptr || edge->arguments != rejoin.arguments) return false;
    update = store;
    return true;
  }

  ir::Edge PastEmptyBlock(const ir::Edge& edge) const {
    const ir::Block& block = function_.blocks[edge.target];
    const bool only_jumps =
        block.parameters.empty() && block.instructions.empty() && block.terminator.exit == ir::Exit::kJump;
    return only_jumps ? block.terminator.edges.front() : edge;
  }

  const ir::Function& function_;
  ir::MemoryId field_;
  std::set<ir::ValueId> derived_;
};

}  // namespace

Diagnostics FindLostTotal(const ir::Module& module, ir::MemoryId field) {
  const ir::Instruction* update = nullptr;
  for (const ir::Function& function : module.functions) {
    const FieldFlow flow(function, field);
    if (flow.is_used) return {};
    update = update != nullptr ? update : flow.update;
  }
  if (update == nullptr) return {};
  return {
      {.code = codes::kLostTotal,
       .cause = Format("each work item updates a copy of the field {} that nothing else reads, so the result "
                       "is lost and the kernel's own field stays as it was",
                       module.memories[field].name),
       .remedy = "Compute the result with Parallel.sumLong, sumDouble or another reduction, or keep it in an "
                 "AtomicInteger or AtomicLong.",
       .path = ir::PathOf(module, update->location)}};
}

}  // namespace kernlift::analysis
