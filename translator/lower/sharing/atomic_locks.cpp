#include "translator/lower/sharing/atomic_locks.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "translator/ir/op_table.h"
#include "translator/ir/walk.h"
#include "translator/lower/sharing/loop_view.h"
#include "translator/lower/sharing/waiting_loops.h"
#include "translator/support/format.h"
#include "translator/types/codes.h"

namespace kernlift::lower {
namespace {

using ir::AtomicOp;
using ir::Op;
using ir::ValueId;

/// An atomic update of a global memory, and where it stands.
struct AtomicUpdate {
  bool Is(AtomicOp atomic) const { return instruction->atomic == atomic; }
  bool Replaces() const { return Is(AtomicOp::kExchange) || Is(AtomicOp::kCompareExchange); }
  ValueId operand() const { return instruction->operands.back(); }
  std::optional<int64_t> ConstantOperand() const { return origins->ConstantOf(operand()); }
  std::optional<int64_t> ConstantExpected() const {
    return Is(AtomicOp::kCompareExchange) ? origins->ConstantOf(instruction->operands[1]) : std::nullopt;
  }

  const ir::Instruction* instruction;
  const ir::Function* function;
  const Origins* origins;
  ir::BlockId block;
};

/// Whether two values of one function are computed alike.
bool AreAlike(const Origins& origins, ValueId one, ValueId other, int depth = 4) {
  if (one == other) return true;
  const ir::Instruction* first = origins.DefinitionOf(one);
  const ir::Instruction* second = origins.DefinitionOf(other);
  return depth > 0 && first != nullptr && second != nullptr && !ir::HasEffect(first->op) &&
         first->op == second->op && first->immediate == second->immediate &&
         std::ranges::equal(first->operands, second->operands, [&](ValueId left, ValueId right) {
           return AreAlike(origins, left, right, depth - 1);
         });
}

/// 1 if the update raises the value, -1 if it lowers it, and 0 if that is not known. An amount that is no
/// constant is taken to be positive.
int DirectionOf(const AtomicUpdate& update) {
  const auto sign_of = [&](ValueId amount) {
    if (const std::optional<int64_t> constant = update.origins->ConstantOf(amount))
      return *constant < 0 ? -1 : 1;
    const ir::Instruction* definition = update.origins->DefinitionOf(amount);
    return definition != nullptr && definition->op == Op::kNeg ? -1 : 1;
  };
  if (update.Is(AtomicOp::kAdd)) return sign_of(update.operand());
  if (!update.Replaces()) return 0;
  if (const std::optional<int64_t> put = update.ConstantOperand())
    return *put > update.ConstantExpected().value_or(0) ? 1 : -1;
  const ir::Instruction* sum = update.origins->DefinitionOf(update.operand());
  if (!update.Is(AtomicOp::kCompareExchange) || sum == nullptr ||
      (sum->op != Op::kAdd && sum->op != Op::kSub) || sum->operands[0] != update.instruction->operands[1])
    return 0;
  return sum->op == Op::kAdd ? sign_of(sum->operands[1]) : -sign_of(sum->operands[1]);
}

/// Whether the value is compared with a constant, as it is or after another has been added.
bool IsTestedAgainstConstant(const AtomicUpdate& update) {
  bool is_tested = false;
  ir::ForEachInstruction(*update.function, [&](const ir::Instruction& test) {
    if (!ir::IsComparison(test.op)) return;
    for (const size_t side : {0, 1}) {
      const ir::Instruction* tested = update.origins->DefinitionOf(test.operands[side]);
      if (tested != nullptr && tested->op == Op::kAdd)
        tested = update.origins->DefinitionOf(tested->operands[0]);
      is_tested |= tested == update.instruction && update.origins->ConstantOf(test.operands[1 - side]);
    }
  });
  return is_tested;
}

/// Whether storing the constant may put back what `taking` found.
bool MayRestoreConstant(const AtomicUpdate& taking, int64_t constant) {
  if (const std::optional<int64_t> expected = taking.ConstantExpected()) return *expected == constant;
  if (taking.Replaces()) return taking.ConstantOperand().value_or(constant) != constant;
  return IsTestedAgainstConstant(taking);
}

/// `guards_stores` says that a work item may store to the host's data between the two. A counter that goes
/// down again without that has only been corrected, as when a list is full.
bool MayUndo(const AtomicUpdate& taking, const AtomicUpdate& later, bool guards_stores) {
  const ValueId index = taking.instruction->operands[0];
  const ValueId later_index = later.instruction->operands[0];
  const std::optional<int64_t> place = taking.origins->ConstantOf(index);
  const std::optional<int64_t> later_place = later.origins->ConstantOf(later_index);
  if (place && later_place && place != later_place) return false;
  // One loop may take several locks of an array, and another release them.
  if (const std::optional<int64_t> put = later.ConstantOperand(); put && later.Replaces())
    return MayRestoreConstant(taking, *put);
  const bool is_near = taking.function == later.function;
  if (is_near && !AreAlike(*taking.origins, index, later_index)) return false;
  if (is_near && later.Replaces()) {
    const bool was_expected =
        taking.Is(AtomicOp::kCompareExchange) && later.operand() == taking.instruction->operands[1];
    if (was_expected || later.operand() == taking.instruction->result()) return true;
  }
  if (later.Is(AtomicOp::kAnd) || later.Is(AtomicOp::kXor))
    return taking.Replaces() || taking.Is(AtomicOp::kOr) || taking.Is(AtomicOp::kXor);
  if (later.Is(AtomicOp::kOr)) return taking.Is(AtomicOp::kAnd);
  return guards_stores && DirectionOf(taking) * DirectionOf(later) < 0;
}

/// The atomic updates that may follow one in its function before it runs again, each with whether a store to
/// a global memory may come between.
std::map<const ir::Instruction*, bool> FindFollowers(const ir::Module& module, const AtomicUpdate& start) {
  std::map<const ir::Instruction*, bool> followers;
  std::set<std::pair<ir::BlockId, bool>> seen;
  const auto after =
      static_cast<size_t>(start.instruction - start.function->blocks[start.block].instructions.data()) + 1;
  for (std::vector<std::tuple<ir::BlockId, size_t, bool>> pending{{start.block, after, false}};
       !pending.empty();) {
    auto [id, next, has_stored] = pending.back();
    pending.pop_back();
    const ir::Block& block = start.function->blocks[id];
    for (; next < block.instructions.size() && &block.instructions[next] != start.instruction; ++next) {
      const ir::Instruction& each = block.instructions[next];
      if (each.op == Op::kAtomic) followers[&each] |= has_stored;
      has_stored |=
          each.op == Op::kCall ||
          (each.op == Op::kStore && module.memories[each.As<ir::MemoryId>()].space == ir::Space::kGlobal);
    }
    if (next < block.instructions.size()) continue;
    for (const ir::Edge& edge : block.terminator.edges) {
      if (seen.emplace(edge.target, has_stored).second) pending.emplace_back(edge.target, 0, has_stored);
    }
  }
  return followers;
}

/// Whether the function does more with the value than store it.
bool MayDecide(const ir::Function& function, ValueId value) {
  int uses = 0;
  for (const ir::Block& block : function.blocks)
    ir::ForEachUse(block, [&](ValueId used) { uses += used == value ? 1 : 0; });
  ir::ForEachInstruction(function, [&](const ir::Instruction& each) {
    uses -= each.op == Op::kStore && each.operands[1] == value ? 1 : 0;
  });
  return uses > 0;
}

bool IsLock(const ir::Module& module, const AtomicUpdate& taking, const std::vector<AtomicUpdate>& updates) {
  if (!MayDecide(*taking.function, taking.instruction->result())) return false;
  const std::map<const ir::Instruction*, bool> followers = FindFollowers(module, taking);
  return std::ranges::any_of(updates, [&](const AtomicUpdate& later) {
    if (later.function != taking.function) return MayUndo(taking, later, true);
    const auto follower = followers.find(later.instruction);
    return follower != followers.end() && MayUndo(taking, later, follower->second);
  });
}

Diagnostic DescribeLock(const ir::Module& module, const ir::Instruction& taking) {
  return {
      .code = codes::kAtomicLock,
      .cause = Format("the kernel takes and releases {} like a lock, and a device would hold only a copy of "
                      "it, which keeps no Java thread out",
                      NameOfAtomic(module.memories[taking.As<ir::MemoryId>()].name)),
      .remedy =
          "Update the data that it guards with atomic operations, such as addAndGet or accumulateAndGet, "
          "or give each work item elements of its own and combine them afterwards.",
      .path = ir::PathOf(module, taking.location)};
}

}  // namespace

Diagnostics FindAtomicLocks(const ir::Module& module) {
  std::map<ir::FunctionId, Origins> origins;
  std::map<ir::MemoryId, std::vector<AtomicUpdate>> updates;
  for (const ir::FunctionId id : module.functions.ids()) {
    const ir::Function& function = module.functions[id];
    for (const ir::BlockId block : function.blocks.ids()) {
      for (const ir::Instruction& each : function.blocks[block].instructions) {
        if (each.op != Op::kAtomic || module.memories[each.As<ir::MemoryId>()].space != ir::Space::kGlobal)
          continue;
        const Origins& its = origins.try_emplace(id, function).first->second;
        updates[each.As<ir::MemoryId>()].push_back({&each, &function, &its, block});
      }
    }
  }
  Diagnostics locks;
  for (const auto& entry : updates) {
    const std::vector<AtomicUpdate>& all = entry.second;
    if (all.size() < 2) continue;
    const auto lock =
        std::ranges::find_if(all, [&](const AtomicUpdate& each) { return IsLock(module, each, all); });
    if (lock != all.end()) locks.push_back(DescribeLock(module, *lock->instruction));
  }
  return locks;
}

}  // namespace kernlift::lower
