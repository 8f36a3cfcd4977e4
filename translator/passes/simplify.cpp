#include "translator/passes/simplify.h"

#include <algorithm>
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
  for (const ir::Function& function : module.functions) {
    ir::ForEachInstruction(function, [&](const ir::Instruction& instruction) {
      if (instruction.op != ir::Op::kStore && instruction.op != ir::Op::kAtomic) return;
      is_written[instruction.As<ir::MemoryId>()] = true;
    });
  }
  return is_written;
}

}  // namespace

void Simplify(ir::Module& module) {
  for (ir::Function& function : module.functions) CompactBlocks(function);
  IdVector<ir::FunctionId, bool> is_unsettled(module.functions.size(), true);
  bool may_have_dead_code = true;
  for (int round = 1;; ++round) {
    const IdVector<ir::MemoryId, bool> is_written = FindWrittenMemories(module);
    IdVector<ir::FunctionId, bool> was_folded(module.functions.size(), false);
    for (const ir::FunctionId id : ir::CalleesFirst(module)) {
      was_folded[id] = is_unsettled[id] && FoldValues(module.functions[id], is_written);
    }
    // The sweep reads the whole module, so it is the one step worth skipping.
    may_have_dead_code |= std::ranges::count(was_folded, true) > 0;
    const IdVector<ir::FunctionId, bool> was_swept =
        std::exchange(may_have_dead_code, false)
            ? RemoveDeadCode(module)
            : IdVector<ir::FunctionId, bool>(module.functions.size(), false);
    if (round == kMaxRounds) break;
    bool goes_on = false;
    for (const ir::FunctionId id : ir::CalleesFirst(module)) {
      const bool was_tidied = (is_unsettled[id] || was_swept[id]) && TidyFlow(module.functions[id]);
      may_have_dead_code |= was_tidied;
      is_unsettled[id] = was_tidied || was_folded[id];
      goes_on |= is_unsettled[id];
    }
    if (!goes_on) break;
  }
  CompactFunctions(module);
  for (ir::Function& function : module.functions) CompactValues(function);
}

}  // namespace kernlift::passes
