#include "translator/schedule/codegen/tidy.h"

#include "translator/passes/edit.h"
#include "translator/passes/fold_values.h"
#include "translator/passes/simplify.h"
#include "translator/passes/tidy_flow.h"

namespace kernlift::schedule {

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
    if (!passes::TidyFlow(item) && !was_folded) break;
  }
}

}  // namespace kernlift::schedule
