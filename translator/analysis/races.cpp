#include "translator/analysis/races.h"

#include <algorithm>
#include <set>

#include "translator/analysis/guards.h"
#include "translator/ir/walk.h"
#include "translator/support/format.h"
#include "translator/types/codes.h"

namespace kernlift::analysis {
namespace {

using ir::BlockId;
using ir::Op;
using ir::ValueId;

class RaceFinder {
 public:
  explicit RaceFinder(const ir::Module& module)
      : module_(module), kernel_(module.functions[ir::kKernelFunction]), guards_(module, kernel_) {
    ir::ForEachInstruction(kernel_.function, [&](const ir::Instruction& instruction) {
      const Op op = instruction.op;
      asks_for_ids_ |= op == Op::kGlobalId || op == Op::kLocalId || op == Op::kGroupId;
      uses_atomics_ |= op == Op::kAtomic;
    });
  }

  Diagnostics Find(Launches launches) const {
    if (!asks_for_ids_ && launches == Launches::kUnknown) return {};
    Diagnostics races;
    std::set<std::vector<Frame>> reported;
    for (const BlockId block : kernel_.cfg.order()) {
      for (const ir::Instruction& instruction : kernel_.function.blocks[block].instructions) {
        if (IsRace(instruction, block) && reported.insert(ir::PathOf(module_, instruction.location)).second)
          races.push_back(Describe(instruction));
      }
    }
    return races;
  }

 private:
  /// What a stored value is computed from.
  struct Ingredients {
    bool has_old_value = false;
    bool has_own_value = false;  ///< One that differs between work items.
  };

  bool IsRace(const ir::Instruction& store, BlockId block) const {
    if (store.op != Op::kStore || module_.memories[store.As<ir::MemoryId>()].space != ir::Space::kGlobal ||
        guards_.Varies(store.operands[0])) {
      return false;
    }
    const Ingredients ingredients = IngredientsOf(store);
    ValueId comparison = kNo<ValueId>;
    if (!ingredients.has_old_value) {
      if (!ingredients.has_own_value) return false;
      comparison = guards_.ConditionBefore(block);
      if (!ComparesOldWithNew(comparison, store)) return false;
    } else if (!ingredients.has_own_value && !CountsEachTime(store.operands[1])) {
      return false;
    }
    return guards_.AdmitSeveral(block, comparison) && !MayHoldLock(block);
  }

  Ingredients IngredientsOf(const ir::Instruction& store) const {
    Ingredients found;
    std::set<ValueId> seen;
    for (std::vector<ValueId> pending{store.operands[1]}; !pending.empty();) {
      const ValueId value = pending.back();
      pending.pop_back();
      if (!guards_.Varies(value) || !seen.insert(value).second) continue;
      const Definition& definition = kernel_.definitions[value];
      const ir::Instruction* instruction = definition.instruction;
      if (instruction == nullptr) {
        std::ranges::copy(ArgumentsOf(kernel_, definition.block, definition.position),
                          std::back_inserter(pending));
      } else if (IsOldValue(value, store)) {
        found.has_old_value = true;
      } else {
        found.has_own_value |= !ir::IsPure(instruction->op) || instruction->operands.empty();
        if (instruction->op != Op::kAtomic)
          std::ranges::copy(instruction->operands, std::back_inserter(pending));
      }
    }
    return found;
  }

  bool IsOldValue(ValueId value, const ir::Instruction& store) const {
    const ir::Instruction* load = kernel_.definitions[value].instruction;
    return load != nullptr && load->op == Op::kLoad && load->immediate == store.immediate &&
           AreEqual(load->operands[0], store.operands[0]);
  }

  /// Equal values are shared, but for loads that a store lies between.
  bool AreEqual(ValueId one, ValueId other) const {
    const ir::Instruction* first = kernel_.definitions[one].instruction;
    const ir::Instruction* second = kernel_.definitions[other].instruction;
    return one == other ||
           (first != nullptr && second != nullptr && first->op == second->op && !ir::HasEffect(first->op) &&
            first->immediate == second->immediate && std::ranges::equal(first->operands, second->operands));
  }

  /// As in `if (x > best[0]) best[0] = x`.
  bool ComparesOldWithNew(ValueId condition, const ir::Instruction& store) const {
    const ir::Instruction* test =
        condition == kNo<ValueId> ? nullptr : kernel_.definitions[condition].instruction;
    if (test != nullptr && test->op == Op::kNot) return ComparesOldWithNew(test->operands[0], store);
    if (test == nullptr || (test->op != Op::kLt && test->op != Op::kLe)) return false;
    const auto is_old = [&](ValueId value) { return IsOldValue(value, store); };
    const auto is_new = [&](ValueId value) { return AreEqual(value, store.operands[1]); };
    return std::ranges::any_of(test->operands, is_old) && std::ranges::any_of(test->operands, is_new);
  }

  /// Whether doing the update twice differs from doing it once. `flags[0] |= 1` loses nothing in a race.
  bool CountsEachTime(ValueId value) const {
    const ir::Instruction* update = kernel_.definitions[value].instruction;
    if (update == nullptr) return false;
    const Op op = update->op;
    if (op == Op::kNarrow || op == Op::kConvert) return CountsEachTime(update->operands[0]);
    return op == Op::kAdd || op == Op::kSub || op == Op::kMul || op == Op::kDiv || op == Op::kXor;
  }

  /// A kernel can make a lock of atomics and a loop that waits.
  bool MayHoldLock(BlockId block) const {
    if (!uses_atomics_) return false;
    for (BlockId above = block; above != ir::kEntryBlock; above = kernel_.cfg.Dominator(above)) {
      const ir::LoopId loop = kernel_.loops.Innermost(above);
      if (loop != kNo<ir::LoopId> && !kernel_.loops.Contains(loop, block)) return true;
    }
    return false;
  }

  Diagnostic Describe(const ir::Instruction& store) const {
    const ir::Memory& memory = module_.memories[store.As<ir::MemoryId>()];
    const bool is_float = ir::TypeOf(memory.element).IsFloat();
    return {
        .code = codes::kRace,
        .cause = Format("all work items read and then write the same place in {} with no atomic operation, "
                        "so they overwrite each other's updates",
                        memory.name),
        .remedy = Format("Compute the result with {}, or give each work item an element of its own and "
                         "combine those afterwards.",
                         is_float ? "Parallel.sumDouble, maxDouble or reduceDouble"
                                  : "Parallel.sumLong, maxLong or reduceLong, update an AtomicInteger or "
                                    "AtomicLong"),
        .path = ir::PathOf(module_, store.location)};
  }

  const ir::Module& module_;
  const Structure kernel_;
  const Guards guards_;
  bool asks_for_ids_ = false;
  bool uses_atomics_ = false;
};

}  // namespace

Diagnostics FindRaces(const ir::Module& module, Launches launches) {
  return RaceFinder(module).Find(launches);
}

}  // namespace kernlift::analysis
