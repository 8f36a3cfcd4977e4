#include "translator/schedule/transforms/tile/iteration.h"

#include <algorithm>

namespace kernlift::schedule {
namespace {

using ir::Op;
using ir::ValueId;

enum class Origin : uint8_t {
  kVarying,    // Changes from one iteration to the next.
  kInvariant,  // Has one value for the whole loop.
  kCheap,      // The same, and follows from the ids and scalars by plain arithmetic.
};

Origin OriginOf(const ir::Instruction& instruction, bool in_loop, bool may_load_early,
                const IdVector<ValueId, Origin>& origins) {
  Origin origin =
      ir::IsPure(instruction.op) && instruction.op != Op::kMath ? Origin::kCheap : Origin::kInvariant;
  for (const ValueId operand : instruction.operands) origin = std::min(origin, origins[operand]);
  if (!in_loop) return std::max(origin, Origin::kInvariant);
  return ir::IsPure(instruction.op) || (instruction.op == Op::kLoad && may_load_early) ? origin
                                                                                       : Origin::kVarying;
}

IdVector<ValueId, Origin> FindOrigins(const analysis::Structure& kernel, const TiledLoop& tiled,
                                      Iteration& body) {
  IdVector<ValueId, Origin> origins(kernel.function.values.size(), Origin::kVarying);
  for (const ir::BlockId id : kernel.cfg.order()) {
    const ir::Block& block = kernel.function.blocks[id];
    const bool in_loop = kernel.loops.Contains(body.loop, id);
    for (const ValueId parameter : block.parameters) {
      if (!in_loop) origins[parameter] = id == ir::kEntryBlock ? Origin::kCheap : Origin::kInvariant;
    }

    for (const ir::Instruction& instruction : block.instructions) {
      const Origin origin = OriginOf(instruction, in_loop, !CellOf(instruction, tiled), origins);
      for (const ValueId result : instruction.results) origins[result] = origin;
      if (in_loop && origin != Origin::kVarying) body.hoistable.push_back(&instruction);
    }
  }
  return origins;
}

// What an iteration hands on: to its next block, to the next iteration, to a cell or to a check.
Values Outputs(const analysis::Structure& kernel, const TiledLoop& tiled, const Iteration& body) {
  Values outputs = tiled.conditions;
  for (const ir::BlockId id : kernel.loops[body.loop].blocks) {
    const ir::Block& block = kernel.function.blocks[id];
    for (const ir::Instruction& instruction : block.instructions) {
      if (instruction.op == Op::kStore) outputs.push_back(instruction.operands[1]);
    }
    size_t staying = 0;
    for (const ir::Edge& edge : block.terminator.edges) {
      if (!kernel.loops.Contains(body.loop, edge.target)) continue;
      ++staying;
      if (edge.target != tiled.header) {
        outputs = outputs + edge.arguments;
        continue;
      }
      for (const ValueId carried : body.carried) {
        outputs.push_back(edge.arguments[kernel.definitions[carried].position]);
      }
    }
    if (staying == 2) outputs.push_back(block.terminator.operands[0]);
  }
  return outputs;
}

}  // namespace

Iteration::Iteration(const analysis::Structure& kernel, const TiledLoop& tiled)
    : loop(kernel.loops.Innermost(tiled.header)), is_computed(kernel.function.values.size()) {
  IdVector<ValueId, bool> seen(kernel.function.values.size());
  for (const Operand& operand : tiled.operands) seen[operand.load] = true;
  for (const Induction& induction : tiled.inductions) seen[induction.value] = true;
  for (const ValueId parameter : kernel.function.blocks[tiled.header].parameters) {
    if (!seen[parameter]) carried.push_back(parameter);
  }
  const IdVector<ValueId, Origin> origins = FindOrigins(kernel, tiled, *this);
  for (Values pending = Outputs(kernel, tiled, *this); !pending.empty();) {
    const ValueId value = pending.back();
    pending.pop_back();
    if (seen[value]) continue;
    seen[value] = true;
    const ir::Instruction* instruction = kernel.definitions[value].instruction;
    if (origins[value] == Origin::kInvariant) {
      invariants.push_back(value);
    } else if (instruction != nullptr && !CellOf(*instruction, tiled)) {
      is_computed[value] = true;
      if (origins[value] == Origin::kVarying) varying.push_back(instruction);
      direct_loads += instruction->op == Op::kLoad ? 1 : 0;
      pending.insert(pending.end(), instruction->operands.begin(), instruction->operands.end());
    }
  }
}

IdVector<ir::BlockId, bool> BlocksBefore(const analysis::Structure& kernel, ir::LoopId loop) {
  IdVector<ir::BlockId, bool> before(kernel.function.blocks.size());
  for (std::vector<ir::BlockId> pending{kernel.loops[loop].header}; !pending.empty();) {
    const ir::BlockId block = pending.back();
    pending.pop_back();
    for (const ir::BlockId from : kernel.cfg.Predecessors(block)) {
      if (before[from] || kernel.loops.Contains(loop, from)) continue;
      before[from] = true;
      pending.push_back(from);
    }
  }
  return before;
}

std::optional<size_t> CellOf(const ir::Instruction& instruction, const TiledLoop& tiled) {
  for (size_t i = 0; i < tiled.cells.size() && ir::IsAccess(instruction.op); ++i) {
    if (tiled.cells[i].memory == instruction.As<ir::MemoryId>()) return i;
  }
  return std::nullopt;
}

}  // namespace kernlift::schedule
