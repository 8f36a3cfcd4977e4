#include "translator/lower/recursion/recursion.h"

#include <algorithm>

#include "translator/ir/walk.h"
#include "translator/lower/recursion/call_cycles.h"
#include "translator/lower/recursion/merge_cycle.h"
#include "translator/passes/edit.h"
#include "translator/support/format.h"
#include "translator/types/codes.h"

namespace kernlift::lower {
namespace {

using ir::FunctionId;

/// The line of the first call that one member makes of another.
ir::LocationId FindRecursiveCall(const ir::Module& module, const std::set<FunctionId>& members) {
  ir::LocationId first = kNo<ir::LocationId>;
  ir::ForEachInstruction(module.functions[*members.begin()], [&](const ir::Instruction& each) {
    if (first == kNo<ir::LocationId> && each.op == ir::Op::kCall && members.contains(each.As<FunctionId>()))
      first = each.location;
  });
  return first;
}

/// The refs into the pools in which the recursion allocates.
RefPools FindHeldRefs(const ir::Module& module, const CallCycles& calls, FunctionId member,
                      const Storage& storage) {
  std::set<PoolId> pools;
  for (const FunctionId id : calls.Below(member)) {
    ir::ForEachInstruction(module.functions[id], [&](const ir::Instruction& each) {
      if (each.op == ir::Op::kAllocate) pools.insert(each.As<PoolId>());
    });
  }
  if (pools.empty()) return {};
  RefPools refs = FindRefPools(module, calls.Below(ir::kKernelFunction), storage);
  std::erase_if(refs, [&](const auto& ref) { return !pools.contains(ref.second); });
  return refs;
}

/// Lowering could not tell what a call does with slots while its callee was unfinished, so any use of one
/// counts.
bool NeedsKernelFunction(const ir::Function& member) {
  return member.inlining == ir::Inlining::kRequired ||
         std::ranges::any_of(member.values, [](const ir::Value& value) { return value.type == ir::kRef; });
}

Diagnostic TooDeep(const std::string& name, uint32_t depth, std::vector<Frame> path) {
  return {
      .code = codes::kTooDeep,
      .stage = Stage::kLaunch,
      .cause = Format(
          "a work item's calls of {} nest more than {} deep, which is all that its stack on a device holds",
          name, depth),
      .remedy =
          "Later launches try the device again. To keep this one there, recurse less deeply, or write a loop "
          "over a stack in a slice of an array.",
      .path = std::move(path)};
}

}  // namespace

std::map<int32_t, Diagnostic> RemoveRecursion(ir::Module& module, Storage& storage,
                                              const IdVector<PoolId, Pool>& pools) {
  std::map<int32_t, Diagnostic> bailouts;
  const CallCycles calls(module);
  std::vector<Recursion> recursions;
  // Merging mixes the refs of different pools, so all are followed first.
  for (const std::set<FunctionId>& members : calls.Find()) {
    Recursion& recursion = recursions.emplace_back(Recursion{members});
    recursion.held = FindHeldRefs(module, calls, *members.begin(), storage);
    for (const FunctionId id : members) {
      if (!std::ranges::includes(members, calls.CallersOf(id))) recursion.entries.push_back(id);
    }
  }
  std::set<FunctionId> inlined;
  for (Recursion& recursion : recursions) {
    const FunctionId first = *recursion.members.begin();
    const ir::LocationId call = FindRecursiveCall(module, recursion.members);
    const std::string name = module.functions[first].name + "()";
    recursion.too_deep = module.sites.Add({.constructor = ExceptionRecipe::kTooDeep});
    const bool must_inline = std::ranges::any_of(
        recursion.members, [&](FunctionId id) { return NeedsKernelFunction(module.functions[id]); });
    for (const FunctionId id : recursion.members) passes::CompactBlocks(module.functions[id]);
    Frames frames(module, storage, std::to_string(Index(first)), "the stack of " + name, call);
    const MergedCycle merged = MergeCycle(module, recursion, frames, pools);
    module.sites[recursion.too_deep].class_name = Format("a limit of {} calls of {}", merged.depth, name);
    bailouts[static_cast<int32_t>(recursion.too_deep)] =
        TooDeep(name, merged.depth, ir::PathOf(module, call));
    if (must_inline) inlined.insert(merged.function);
  }
  if (inlined.empty()) return bailouts;
  const CallCycles merged_calls(module);
  for (const FunctionId merged : inlined) {
    for (const FunctionId id : merged_calls.Above(merged)) {
      if (id != ir::kKernelFunction) module.functions[id].inlining = ir::Inlining::kRequired;
    }
  }
  return bailouts;
}

}  // namespace kernlift::lower
