#include "translator/schedule/codegen/tidy.h"

#include <algorithm>
#include <utility>

#include "translator/ir/op_table.h"
#include "translator/passes/edit.h"
#include "translator/passes/fold_values.h"
#include "translator/passes/forward_stores.h"
#include "translator/passes/simplify.h"
#include "translator/passes/tidy_flow.h"
#include "translator/schedule/base/loop_shape.h"
#include "translator/schedule/base/writer.h"

namespace kernlift::schedule {
namespace {

// Moves what every iteration computes alike to before the loop. That may not run at all, so loads are
// clamped.
void Hoist(const analysis::Structure& before, ir::LoopId loop, const IdVector<ir::MemoryId, bool>& may_change,
           ir::Function& item) {
  const ir::BlockId header = before.loops[loop].header;
  IdVector<ir::ValueId, bool> is_hoisted(item.values.size());
  const auto is_fixed = [&](ir::ValueId value) {
    return is_hoisted[value] || !before.IsDefinedIn(loop, value);
  };
  Writer code(item);
  code.MoveTo(code.AddBlock());
  RedirectEntries(before, loop, code.block(), item);
  for (const ir::BlockId id : before.loops[loop].blocks) {
    const bool always_runs = before.RunsEveryIteration(loop, id);
    for (ir::Instruction& instruction : std::exchange(item.blocks[id].instructions, {})) {
      const auto memory = instruction.As<ir::MemoryId>();
      const bool is_load = instruction.op == ir::Op::kLoad;
      const bool moves = (is_load ? !may_change[memory] : ir::IsPure(instruction.op)) &&
                         (always_runs || !ir::IsSlow(instruction.op)) &&
                         std::ranges::all_of(instruction.operands, is_fixed);
      if (moves) is_hoisted[instruction.result()] = true;
      if (moves && is_load) instruction.operands[0] = code.Clamp(instruction.operands[0], memory);
      item.blocks[moves ? code.block() : id].instructions.push_back(std::move(instruction));
    }
  }
  code.Jump(header, code.AddParameters(code.block(), code.TypesOf(item.blocks[header].parameters)));
}

}  // namespace

IdVector<ir::MemoryId, bool> WrittenBy(const ir::Function& item, const ir::Module& module) {
  IdVector<ir::MemoryId, bool> is_written(module.memories.size());
  passes::MarkWritten(item, is_written);
  return is_written;
}

void Tidy(const ir::Module& module, ir::Function& item) {
  constexpr int kRounds = 4;
  const IdVector<ir::MemoryId, bool> is_written = WrittenBy(item, module);
  passes::CompactBlocks(item);
  for (int round = 0; round < kRounds; ++round) {
    const bool was_folded = passes::FoldValues(item, is_written);
    const bool was_forwarded = passes::ForwardStores(item, module);
    if (!passes::TidyFlow(item) && !was_folded && !was_forwarded) break;
  }
}

void HoistInvariants(const ir::Module& module, ir::Function& item) {
  IdVector<ir::MemoryId, bool> may_change = WrittenBy(item, module);
  for (const ir::MemoryId id : may_change.ids()) {
    if (module.memories[id].space != ir::Space::kGlobal) may_change[id] = true;
  }
  const size_t loops = analysis::Structure(item).loops.all().size();
  for (const ir::LoopId loop : IdRange<ir::LoopId>(loops))
    Hoist(analysis::Structure(item), loop, may_change, item);
}

}  // namespace kernlift::schedule
