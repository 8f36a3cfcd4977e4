#include "translator/lower/sharing/atomic_retries.h"

#include <algorithm>
#include <optional>
#include <set>
#include <utility>

#include "translator/ir/op_table.h"
#include "translator/ir/walk.h"
#include "translator/passes/edit.h"
#include "translator/passes/simplify.h"

namespace kernlift::lower {
namespace {

using ir::AtomicOp;
using ir::Instruction;
using ir::Op;
using ir::ValueId;

/// Compare-and-sets, each known by a location that nothing else has, since simplifying renumbers the rest.
using Swaps = std::set<ir::LocationId>;

Swaps MarkSwaps(ir::Module& module) {
  Swaps swaps;
  for (ir::Function& function : module.functions) {
    ir::ForEachInstruction(function, [&](Instruction& each) {
      if (each.op != Op::kAtomic || each.atomic != AtomicOp::kCompareExchange) return;
      if (!module.locations.Has(each.location)) return;
      each.location = module.locations.Add(ir::Location(module.locations[each.location]));
      swaps.insert(each.location);
    });
  }
  return swaps;
}

void SupposeSuccess(ir::Module& module, const Swaps& swaps) {
  for (ir::Function& function : module.functions) {
    passes::Replacements replacements;
    ir::ForEachInstruction(function, [&](Instruction& each) {
      if (each.op != Op::kAtomic || !swaps.contains(each.location)) return;
      replacements.Set(each.result(), each.operands[1]);
      each.results[0] = function.values.Add(ir::Value(function.values[each.result()]));
    });
    replacements.ApplyTo(function);
  }
  passes::Simplify(module);
}

/// A new value as an operation on the old one.
struct Combination {
  Op op;
  ValueId operand;
};

const Instruction* FindAmong(const std::vector<Instruction>& instructions, ValueId value) {
  const auto found =
      std::ranges::find(instructions, value, [](const Instruction& each) { return each.result(); });
  return found == instructions.end() ? nullptr : &*found;
}

/// `derived` is all that is computed from `old` on the way to `fresh`.
std::optional<Combination> FindCombination(const std::vector<Instruction>& derived, ValueId old,
                                           ValueId fresh) {
  const Instruction* last = FindAmong(derived, fresh);
  if (last == nullptr) return std::nullopt;
  if (last->op == Op::kSelect) last = FindAmong(derived, last->operands[0]);
  if (last == nullptr || last->operands.size() != 2) return std::nullopt;
  const ValueId left = last->operands[0];
  const ValueId right = last->operands[1];
  const ValueId other = left == old ? right : left;
  if ((left == old) == (right == old) || FindAmong(derived, other) != nullptr) return std::nullopt;
  if (last->op == Op::kLt || last->op == Op::kLe) {
    const ir::Operands& choice = FindAmong(derived, fresh)->operands;
    if (choice[1] == left && choice[2] == right) return Combination{Op::kMin, other};
    if (choice[1] == right && choice[2] == left) return Combination{Op::kMax, other};
  }
  if (last->result() != fresh || (last->op == Op::kSub && left != old)) return std::nullopt;
  return Combination{last->op, other};
}

std::optional<AtomicOp> AtomicFor(Op op) {
  switch (op) {
    case Op::kAdd:
    case Op::kSub: return AtomicOp::kAdd;
    case Op::kMin: return AtomicOp::kMin;
    case Op::kMax: return AtomicOp::kMax;
    case Op::kAnd: return AtomicOp::kAnd;
    case Op::kOr: return AtomicOp::kOr;
    case Op::kXor: return AtomicOp::kXor;
    default: return std::nullopt;
  }
}

/// Moves the read of the expected value down to the swap at `position`, with what is computed from it, and
/// makes one operation of the two. Gives false, and changes nothing, where that could be told.
bool Fuse(ir::Function& function, std::vector<Instruction>& block, size_t position,
          const IdVector<ir::MemoryId, bool>& is_written) {
  const auto end = block.begin() + static_cast<ptrdiff_t>(position);
  Instruction swap = *end;
  const ValueId old = swap.operands[1];
  const auto read = std::find_if(block.begin(), end, [&](const Instruction& each) {
    return each.op == Op::kLoad && each.result() == old && each.immediate == swap.immediate &&
           each.operands[0] == swap.operands[0];
  });
  if (read == end) return false;
  std::vector<Instruction> fused(block.begin(), read);
  std::vector<Instruction> derived;
  const auto is_derived = [&](ValueId value) { return value == old || FindAmong(derived, value) != nullptr; };
  for (auto each = read + 1; each != end; ++each) {
    const bool moves = std::ranges::any_of(each->operands, is_derived);
    const bool is_private =
        each->op == Op::kCheck || (each->op == Op::kLoad && !is_written[each->As<ir::MemoryId>()]);
    if (!ir::IsPure(each->op) && (moves || !is_private)) return false;
    (moves ? derived : fused).push_back(*each);
  }
  const std::optional<Combination> combination = FindCombination(derived, old, swap.operands[2]);
  const std::optional<AtomicOp> atomic = combination ? AtomicFor(combination->op) : std::nullopt;
  if (!atomic) return false;
  ValueId operand = combination->operand;
  if (combination->op == Op::kSub) {
    const ValueId negated = function.values.Add({function.values[operand].type});
    fused.push_back({.op = Op::kNeg, .operands = {operand}, .results = {negated}, .location = swap.location});
    operand = negated;
  }
  swap.atomic = *atomic;
  swap.operands = {swap.operands[0], operand};
  swap.results[0] = old;
  fused.push_back(std::move(swap));
  fused.insert(fused.end(), derived.begin(), derived.end());
  fused.insert(fused.end(), end + 1, block.end());
  block = std::move(fused);
  return true;
}

/// Drops from `swaps` those that cannot be fused, and says whether there were none.
bool FuseAll(ir::Module& module, Swaps& swaps) {
  IdVector<ir::MemoryId, bool> is_written(module.memories.size(), false);
  for (const ir::Function& function : module.functions) passes::MarkWritten(function, is_written);
  Swaps failed;
  for (ir::Function& function : module.functions) {
    for (ir::Block& block : function.blocks) {
      for (size_t i = 0; i < block.instructions.size(); ++i) {
        const Instruction each = block.instructions[i];
        if (each.op != Op::kAtomic || each.atomic != AtomicOp::kCompareExchange ||
            !swaps.contains(each.location))
          continue;
        if (Fuse(function, block.instructions, i, is_written)) {
          --i;  // The read has gone, so what followed may stand here now.
        } else {
          failed.insert(each.location);
        }
      }
    }
  }
  return std::erase_if(swaps, [&](ir::LocationId swap) { return failed.contains(swap); }) == 0;
}

}  // namespace

// A retry loop has many forms, the JDK's among them. Supposing that the swap succeeds straightens them all,
// and a copy on which every such swap can be fused shows that the supposition was allowed.
void FuseAtomicRetries(ir::Module& module) {
  for (Swaps swaps = MarkSwaps(module); !swaps.empty();) {
    ir::Module trial = module;
    SupposeSuccess(trial, swaps);
    if (!FuseAll(trial, swaps)) continue;
    passes::Simplify(trial);
    module = std::move(trial);
    return;
  }
}

}  // namespace kernlift::lower
