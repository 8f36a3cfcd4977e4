#include "translator/lower/sharing/late_reads.h"

#include <algorithm>
#include <vector>

#include "translator/ir/walk.h"

namespace kernlift::lower {
namespace {

struct Updates {
  std::set<std::string> memories;
  /// Those with an update that is no small step up, so that an element may end with the value that it had.
  std::set<std::string> not_only_counted;
  std::set<const ir::Instruction*> readers;  ///< Those that compare, or whose results are used.
};

/// Whether it is a small positive integer.
bool IsStep(const ir::Function& function, const ir::Instruction& instruction) {
  constexpr int64_t kLargest = 1 << 16;
  return instruction.op == ir::Op::kConstant && function.values[instruction.result()].type.IsInteger() &&
         instruction.immediate > 0 && instruction.immediate <= kLargest;
}

void AddUpdates(const ir::Module& module, const ir::Function& function,
                const analysis::InstructionTest& is_update, Updates& updates) {
  std::vector<const ir::Instruction*> found;
  std::set<ir::ValueId> steps;
  ir::ForEachInstruction(function, [&](const ir::Instruction& each) {
    if (IsStep(function, each)) steps.insert(each.result());
    if (is_update(each)) found.push_back(&each);
  });
  if (found.empty()) return;
  const IdVector<ir::ValueId, bool> is_used = ir::FindUsedValues(function);
  for (const ir::Instruction* update : found) {
    const std::string& name = module.memories[update->As<ir::MemoryId>()].name;
    const bool is_atomic = update->op == ir::Op::kAtomic;
    updates.memories.insert(name);
    if (!is_atomic || update->atomic != ir::AtomicOp::kAdd || !steps.contains(update->operands[1]))
      updates.not_only_counted.insert(name);
    if (is_atomic && (update->atomic == ir::AtomicOp::kCompareExchange || is_used[update->result()]))
      updates.readers.insert(update);
  }
}

}  // namespace

LateReads FindLateReads(const ir::Module& module, const analysis::InstructionTest& is_update) {
  Updates updates;
  for (const ir::Function& function : module.functions) AddUpdates(module, function, is_update, updates);
  const auto name_of = [&](const ir::Instruction& read) -> const std::string& {
    return module.symbols[read.As<ir::SymbolId>()].name;
  };
  // An array has the name of the reference that leads to it, whose read has no result.
  const auto reads_element = [&](const ir::Instruction& each) {
    return each.op == ir::Op::kVolatileRead && !each.results.empty() &&
           std::ranges::count(module.memories, name_of(each), &ir::Memory::name) > 0;
  };
  const auto meets_update = [&](const ir::Instruction& each) {
    return is_update(each) || (reads_element(each) && updates.memories.contains(name_of(each)));
  };
  LateReads late;
  for (const ir::Instruction* each : analysis::FindFollowers(module, meets_update)) {
    if (reads_element(*each)) {
      late.memories.insert(name_of(*each));
    } else if (each->op == ir::Op::kVolatileRead) {
      late.has_fields = true;
    } else if (updates.readers.contains(each)) {
      const std::string& name = module.memories[each->As<ir::MemoryId>()].name;
      if (updates.not_only_counted.contains(name)) late.memories.insert(name);
    }
  }
  return late;
}

}  // namespace kernlift::lower
