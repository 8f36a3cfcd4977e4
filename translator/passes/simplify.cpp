#include "translator/passes/simplify.h"

#include <utility>

#include "translator/ir/walk.h"
#include "translator/passes/dead_code.h"
#include "translator/passes/edit.h"
#include "translator/passes/fold_values.h"
#include "translator/passes/tidy_flow.h"

namespace kernlift::passes {
namespace {

/// Most functions settle in three. The limit keeps the time linear for those that would not.
constexpr int kMaxRounds = 12;

IdVector<ir::MemoryId, bool> FindWrittenMemories(const ir::Module& module) {
  IdVector<ir::MemoryId, bool> is_written(module.memories.size(), false);
  for (const ir::Function& function : module.functions) MarkWritten(function, is_written);
  return is_written;
}

void Settle(ir::Module& module, ir::FunctionId id, const IdVector<ir::MemoryId, bool>& is_written,
            SweepNotes& notes) {
  ir::Function& function = module.functions[id];
  CompactBlocks(function);
  bool may_have_dead_code = true;
  for (int round = 1;; ++round) {
    const bool was_folded = FoldValues(function, is_written);
    if (was_folded || may_have_dead_code) RemoveDeadCodeWithin(module, id, notes);
    if (round == kMaxRounds) break;
    may_have_dead_code = TidyFlow(function);
    if (!was_folded && !may_have_dead_code) break;
  }
  CompactValues(function);
}

}  // namespace

// One function at a time, since a large module fits no cache. Only an unused parameter or result needs more.
void Simplify(ir::Module& module) {
  SweepNotes notes{IdVector<ir::FunctionId, bool>(module.functions.size(), false)};
  IdVector<ir::FunctionId, bool> is_unsettled(module.functions.size(), true);
  for (int round = 1;; ++round) {
    const IdVector<ir::MemoryId, bool> is_written = FindWrittenMemories(module);
    for (const ir::FunctionId id : ir::CalleesFirst(module)) {
      is_unsettled[id] ? Settle(module, id, is_written, notes) : CompactValues(module.functions[id]);
    }
    if (!std::exchange(notes.has_idle_interface, false) || round == kMaxRounds) break;
    is_unsettled = RemoveDeadCode(module);
  }
  CompactFunctions(module);
}

void MarkWritten(const ir::Function& function, IdVector<ir::MemoryId, bool>& is_written) {
  ir::ForEachInstruction(function, [&](const ir::Instruction& instruction) {
    if (instruction.op == ir::Op::kStore || instruction.op == ir::Op::kAtomic)
      is_written[instruction.As<ir::MemoryId>()] = true;
  });
}

}  // namespace kernlift::passes
