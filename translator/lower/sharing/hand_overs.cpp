#include "translator/lower/sharing/hand_overs.h"

#include <algorithm>
#include <map>
#include <set>
#include <vector>

#include "translator/analysis/store_order.h"
#include "translator/ir/op_table.h"
#include "translator/ir/walk.h"
#include "translator/lower/sharing/loop_view.h"

namespace kernlift::lower {
namespace {

using ir::MemoryId;
using ir::Op;
using ir::ValueId;

/// The values on which it may depend whether and what a work item loads. A ticket that only says where to
/// store is none. What leaves the function, or goes into the item's own memory, is not followed and counts.
IdVector<ValueId, bool> FindDeciding(const ir::Module& module, const ir::Function& function,
                                     const Origins& origins) {
  std::vector<ValueId> pending;
  const auto add = [&](const auto& values) { pending.insert(pending.end(), values.begin(), values.end()); };
  for (const ir::Block& block : function.blocks) {
    add(block.terminator.operands);
    for (const ir::Instruction& each : block.instructions) {
      const bool is_kept =
          each.op == Op::kStore && module.memories[each.As<MemoryId>()].space != ir::Space::kGlobal;
      if (is_kept || each.op == Op::kLoad || each.op == Op::kCall) add(each.operands);
      if (each.op == Op::kSelect) pending.push_back(each.operands[0]);
    }
  }
  IdVector<ValueId, bool> is_deciding(function.values.size());
  while (!pending.empty()) {
    const ValueId value = pending.back();
    pending.pop_back();
    if (is_deciding[value]) continue;
    is_deciding[value] = true;
    if (const ir::Instruction* definition = origins.DefinitionOf(value)) add(definition->operands);
    for (const Origins::Input& input : origins.InputsOf(value)) pending.push_back(input.value);
  }
  return is_deciding;
}

/// What the kernel does with one global memory.
struct Uses {
  bool is_loaded = false;
  bool is_written = false;
  bool is_stored = false;    ///< Other than atomically.
  bool is_volatile = false;  ///< Its loads are Java's volatile reads.
  /// The volatile reads and atomic updates whose values are acted on.
  std::set<const ir::Instruction*> acquisitions;
};

std::map<MemoryId, Uses> FindUses(const ir::Module& module) {
  std::map<MemoryId, Uses> all;
  for (const ir::Function& function : module.functions) {
    std::vector<const ir::Instruction*> synchronising;
    ir::ForEachInstruction(function, [&](const ir::Instruction& each) {
      if ((each.op == Op::kAtomic || each.op == Op::kVolatileRead) && !each.results.empty())
        synchronising.push_back(&each);
      if (!ir::IsAccess(each.op)) return;
      Uses& uses = all[each.As<MemoryId>()];
      (each.op == Op::kLoad ? uses.is_loaded : uses.is_written) = true;
      uses.is_stored |= each.op == Op::kStore;
    });
    if (synchronising.empty()) continue;
    const Origins origins(function);
    const IdVector<ValueId, bool> is_deciding = FindDeciding(module, function, origins);
    for (const ir::Instruction* each : synchronising) {
      const ir::Instruction* access = origins.AccessOf(each->result());
      if (access == nullptr) continue;
      Uses& uses = all[access->As<MemoryId>()];
      uses.is_volatile |= each->op == Op::kVolatileRead;
      if (is_deciding[each->result()]) uses.acquisitions.insert(access);
    }
  }
  std::erase_if(all, [&](const auto& each) {
    return !each.second.is_written || module.memories[each.first].space != ir::Space::kGlobal;
  });
  return all;
}

analysis::InstructionTest Accesses(MemoryId memory, bool writes) {
  return [=](const ir::Instruction& each) {
    return ir::IsAccess(each.op) && each.As<MemoryId>() == memory && (each.op != Op::kLoad) == writes;
  };
}

}  // namespace

void MarkHandOvers(ir::Module& module) {
  const std::map<MemoryId, Uses> all = FindUses(module);
  for (const auto& [signal, of_signal] : all) {
    const auto acquires = [&set = of_signal.acquisitions](const ir::Instruction& each) {
      return set.contains(&each);
    };
    for (const auto& [data, of_data] : all) {
      // One array may hold both, where `Atomics` updates some of its elements.
      if (!of_data.is_loaded || (data == signal && (!of_data.is_stored || of_data.is_volatile))) continue;
      // All items agree on one order of the accesses to volatile fields.
      const bool are_fields =
          of_signal.is_volatile && of_signal.is_stored && of_data.is_volatile && of_data.is_stored;
      if (!are_fields && (of_signal.acquisitions.empty() ||
                          !analysis::MayFollow(module, Accesses(data, true), Accesses(signal, true)) ||
                          !analysis::MayFollow(module, acquires, Accesses(data, false))))
        continue;
      module.memories[data].hand_over = std::max(module.memories[data].hand_over, ir::HandOver::kData);
      module.memories[signal].hand_over = ir::HandOver::kSignal;
    }
  }
}

}  // namespace kernlift::lower
