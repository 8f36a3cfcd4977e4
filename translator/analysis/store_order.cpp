#include "translator/analysis/store_order.h"

#include <set>
#include <utility>

#include "translator/ir/walk.h"

namespace kernlift::analysis {

bool MayFollowStores(const Survey& survey, ir::SiteId site) {
  const ir::Module& module = survey.module;
  IdVector<ir::FunctionId, bool> may_store(module.functions.size());
  const auto stores = [&](const ir::Instruction& each) -> bool {
    if (each.op == ir::Op::kCall) return may_store[each.As<ir::FunctionId>()];
    return each.op == ir::Op::kBarrier ||
           (ir::IsAccess(each.op) && each.op != ir::Op::kLoad &&
            module.memories[each.As<ir::MemoryId>()].space == ir::Space::kGlobal);
  };
  for (const ir::FunctionId id : ir::CalleesFirst(module)) {
    ir::ForEachInstruction(module.functions[id], [&](const ir::Instruction& each) {
      if (stores(each)) may_store[id] = true;
    });
  }

  IdVector<ir::FunctionId, bool> starts_late(module.functions.size());
  for (const ir::FunctionId id : survey.call_order) {
    std::set<std::pair<ir::BlockId, bool>> seen;
    for (std::vector<std::pair<ir::BlockId, bool>> pending{{ir::kEntryBlock, starts_late[id]}};
         !pending.empty();) {
      auto [block, is_late] = pending.back();
      pending.pop_back();
      for (const ir::Instruction& each : module.functions[id].blocks[block].instructions) {
        if (is_late && each.op == ir::Op::kCheck && each.As<ir::SiteId>() == site) return true;
        if (is_late && each.op == ir::Op::kCall) starts_late[each.As<ir::FunctionId>()] = true;
        is_late = is_late || stores(each);
      }
      for (const ir::Edge& edge : module.functions[id].blocks[block].terminator.edges) {
        if (seen.emplace(edge.target, is_late).second) pending.emplace_back(edge.target, is_late);
      }
    }
  }
  return false;
}

}  // namespace kernlift::analysis
