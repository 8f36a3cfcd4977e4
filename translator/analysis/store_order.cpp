#include "translator/analysis/store_order.h"

#include <algorithm>
#include <ranges>
#include <set>
#include <utility>

#include "translator/ir/walk.h"

namespace kernlift::analysis {

std::vector<const ir::Instruction*> FindFollowers(const ir::Module& module,
                                                  const InstructionTest& is_earlier) {
  const std::vector<ir::FunctionId> callees_first = ir::CalleesFirst(module);
  IdVector<ir::FunctionId, bool> has_earlier(module.functions.size());
  const auto leads = [&](const ir::Instruction& each) -> bool {
    return each.op == ir::Op::kCall ? has_earlier[each.As<ir::FunctionId>()] : is_earlier(each);
  };
  for (const ir::FunctionId id : callees_first) {
    ir::ForEachInstruction(module.functions[id], [&](const ir::Instruction& each) {
      if (leads(each)) has_earlier[id] = true;
    });
  }

  std::vector<const ir::Instruction*> followers;
  IdVector<ir::FunctionId, bool> starts_late(module.functions.size());
  for (const ir::FunctionId id : std::views::reverse(callees_first)) {
    std::set<std::pair<ir::BlockId, bool>> seen;
    for (std::vector<std::pair<ir::BlockId, bool>> pending{{ir::kEntryBlock, starts_late[id]}};
         !pending.empty();) {
      auto [block, is_late] = pending.back();
      pending.pop_back();
      for (const ir::Instruction& each : module.functions[id].blocks[block].instructions) {
        if (is_late) followers.push_back(&each);
        if (is_late && each.op == ir::Op::kCall) starts_late[each.As<ir::FunctionId>()] = true;
        is_late = is_late || leads(each);
      }
      for (const ir::Edge& edge : module.functions[id].blocks[block].terminator.edges) {
        if (seen.emplace(edge.target, is_late).second) pending.emplace_back(edge.target, is_late);
      }
    }
  }
  return followers;
}

bool MayFollowStores(const Survey& survey, ir::SiteId site) {
  const auto stores = [&](const ir::Instruction& each) {
    return each.op == ir::Op::kBarrier ||
           (ir::IsAccess(each.op) && each.op != ir::Op::kLoad &&
            survey.module.memories[each.As<ir::MemoryId>()].space == ir::Space::kGlobal);
  };
  return std::ranges::any_of(FindFollowers(survey.module, stores), [&](const ir::Instruction* each) {
    return each->op == ir::Op::kCheck && each->As<ir::SiteId>() == site;
  });
}

}  // namespace kernlift::analysis
