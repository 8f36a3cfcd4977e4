#include "translator/schedule/transforms/unroll/unroll.h"

#include <algorithm>
#include <utility>

#include "translator/ir/walk.h"
#include "translator/schedule/codegen/interleaving.h"
#include "translator/schedule/base/loop_shape.h"
#include "translator/schedule/transforms/speculate/speculate.h"
#include "translator/schedule/transforms/row_vectors/find.h"
#include "translator/schedule/codegen/tidy.h"
#include "translator/schedule/base/writer.h"

namespace kernlift::schedule {
namespace {

using ir::BlockId;
using ir::LoopId;
using ir::Op;
using ir::ValueId;

// A longer loop gains only inside another, which can then keep what it reads in registers.
constexpr size_t kShortTrips = 32;
constexpr size_t kShortInnerTrips = 128;
// The operations that unrolling may add, before any are folded. A CPU's driver takes longer over each.
constexpr size_t kGpuGrowth = 2560;
constexpr size_t kCpuGrowth = 768;

void AddConstant(ir::ScalarId scalar, int32_t value, Specialisation& special) {
  const auto is_same = [&](const FixedScalar& other) { return other.scalar == scalar; };
  if (std::ranges::none_of(special.constants, is_same)) special.constants.push_back({scalar, value});
}

// The scalars that a loop's bounds are computed from, as far as they are as small as the loop is short.
void FixBounds(const analysis::Structure& kernel, const Unrolled& loop, const LaunchFacts& facts,
               Specialisation& special) {
  Values pending{kernel.function.blocks[loop.test].terminator.operands[0]};
  for (const BlockId from : kernel.cfg.Predecessors(loop.header)) {
    for (const ir::Edge& edge : kernel.function.blocks[from].terminator.edges) {
      if (edge.target == loop.header && !kernel.cfg.Dominates(loop.header, from))
        pending = pending + edge.arguments;
    }
  }
  IdVector<ValueId, bool> seen(kernel.function.values.size());
  while (!pending.empty()) {
    const ValueId value = pending.back();
    pending.pop_back();
    const ir::Instruction* instruction = kernel.definitions[value].instruction;
    if (seen[value] || instruction == nullptr || !ir::IsPure(instruction->op)) continue;
    seen[value] = true;
    pending = pending + instruction->operands;
    if (instruction->op != Op::kScalar || kernel.function.values[value].type != ir::kI32) continue;
    const auto number = static_cast<int32_t>(facts.scalars.at(instruction->As<size_t>()));
    if (number != 0 && analysis::Magnitude(number) <= loop.trips + 1) {
      AddConstant(instruction->As<ir::ScalarId>(), number, special);
    }
  }
}

// A short stride that is known as such makes neighbours' elements one vector, or a few.
void FixShortStrides(const analysis::Survey& survey, const analysis::Ranges& ranges,
                     Specialisation& special) {
  const analysis::Structure& kernel = survey.kernel();
  ir::ForEachInstruction(kernel.function, [&](const ir::Instruction& instruction) {
    if (instruction.op != Op::kMul || kernel.function.values[instruction.result()].type != ir::kI32) return;
    for (const ValueId factor : instruction.operands) {
      const ir::Instruction* leaf = kernel.definitions[factor].instruction;
      if (leaf == nullptr || leaf->op != Op::kScalar) continue;
      // A product that is the same for all, as a step's number times a row's length, is no stride.
      const std::optional<analysis::Linear>& product = ranges.forms[instruction.result()];
      const int longest = product && !product->IsConstant() ? kMaxInterleaved : 1;
      for (int stride = 1; stride <= longest; ++stride) {
        if (ranges.forms[factor] == analysis::Linear{stride})
          AddConstant(leaf->As<ir::ScalarId>(), stride, special);
      }
    }
  });
}

bool MayThrowFrom(const analysis::Structure& kernel, LoopId loop) {
  return std::ranges::any_of(kernel.loops[loop].blocks, [&](BlockId block) {
    return std::ranges::any_of(kernel.function.blocks[block].terminator.edges,
                               [&](const ir::Edge& edge) { return Throws(kernel.function, edge); });
  });
}

void TakeShortcut(const analysis::Shortcut& shortcut, ir::Instruction& instruction, Writer& code) {
  // A value that is known to be an axis has already become a sum.
  if (instruction.op == Op::kAdd) return;
  if (ir::IsComparison(instruction.op)) {
    instruction = {Op::kConstant, {}, instruction.results, shortcut.outcome};
    return;
  }
  const ValueId multiple = code.Constant(code.TypeOf(instruction.result()), shortcut.multiple);
  instruction.operands = {instruction.operands.at(shortcut.outcome),
                          code.Multiply(instruction.operands.back(), multiple)};
  instruction.op = Op::kSub;
}

void Substitute(const Specialisation& special, ir::Function& item) {
  Writer code(item);
  for (const BlockId id : item.blocks.ids()) {
    code.MoveTo(id);
    for (ir::Instruction& instruction : std::exchange(item.blocks[id].instructions, {})) {
      for (const analysis::Shortcut& shortcut : special.shortcuts) {
        if (std::ranges::count(instruction.results, shortcut.value) > 0)
          TakeShortcut(shortcut, instruction, code);
      }
      for (const auto& [scalar, value] : special.constants) {
        if (instruction.op == Op::kScalar && instruction.As<ir::ScalarId>() == scalar) {
          instruction = {Op::kConstant, {}, instruction.results, value};
        }
      }
      item.blocks[id].instructions.push_back(std::move(instruction));
    }
  }
}

// The loop's own blocks stay as the last, partial iteration, so the code after it keeps its values.
void UnrollFully(const Unrolled& unrolled, ir::Function& item) {
  const analysis::Structure structure(item);
  if (!structure.cfg.IsReachable(unrolled.header)) return;
  const LoopId loop = structure.loops.Innermost(unrolled.header);
  const std::vector<BlockId>& blocks = structure.loops[loop].blocks;
  const ir::Terminator test = item.blocks[unrolled.test].terminator;
  const size_t staying = structure.loops.Contains(loop, test.edges.at(0).target) ? 0 : 1;
  RedirectEntries(structure, loop, static_cast<BlockId>(item.blocks.size()), item);
  Decide(item.blocks[unrolled.test].terminator, staying);
  for (uint32_t trip = 1; trip <= unrolled.trips; ++trip) {
    const auto next = static_cast<BlockId>(item.blocks.size() + blocks.size());
    CopyIteration(blocks, trip == unrolled.trips ? unrolled.header : next, item);
  }
  Decide(item.blocks[unrolled.test].terminator = test, 1 - staying);
}

// Moves what every iteration computes alike to before the loop. That may not run at all, so loads are
// clamped.
void Hoist(const analysis::Structure& before, LoopId loop, const IdVector<ir::MemoryId, bool>& may_change,
           ir::Function& item) {
  const BlockId header = before.loops[loop].header;
  IdVector<ValueId, bool> is_hoisted(item.values.size());
  const auto is_fixed = [&](ValueId value) { return is_hoisted[value] || !before.IsDefinedIn(loop, value); };
  Writer code(item);
  code.MoveTo(code.AddBlock());
  RedirectEntries(before, loop, code.block(), item);
  for (const BlockId id : before.loops[loop].blocks) {
    const bool always_runs = before.RunsEveryIteration(loop, id);
    for (ir::Instruction& instruction : std::exchange(item.blocks[id].instructions, {})) {
      const auto memory = instruction.As<ir::MemoryId>();
      const bool is_load = instruction.op == Op::kLoad;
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

// In lanes and under masks, a driver no longer sees that each iteration reads the same.
void HoistFromLoops(const ir::Module& module, ir::Function& item) {
  IdVector<ir::MemoryId, bool> may_change = WrittenBy(item, module);
  for (const ir::MemoryId id : may_change.ids()) {
    if (module.memories[id].space != ir::Space::kGlobal) may_change[id] = true;
  }
  const size_t loops = analysis::Structure(item).loops.all().size();
  for (const LoopId loop : IdRange<LoopId>(loops)) Hoist(analysis::Structure(item), loop, may_change, item);
}

}  // namespace

void FindUnrolling(const analysis::Survey& survey, const analysis::Ranges& ranges, const LaunchFacts& facts,
                   bool is_cpu, bool may_fault, Specialisation& special) {
  const analysis::Structure& kernel = survey.kernel();
  size_t room = is_cpu ? kCpuGrowth : kGpuGrowth;
  // Of the loops inside each: their operations once unrolled, and whether one stays a loop.
  IdVector<LoopId, size_t> sizes(kernel.loops.all().size());
  IdVector<LoopId, bool> holds_loop(sizes.size());
  for (const LoopId id : sizes.ids()) {
    const ir::Loop& loop = kernel.loops[id];
    for (const BlockId block : loop.blocks) {
      if (kernel.loops.Innermost(block) == id) sizes[id] += OperationsIn(kernel.function.blocks[block]);
    }
    const analysis::Counter& counter = ranges.counters[id];
    const auto trips = static_cast<size_t>(counter.trips.value_or(0));
    const bool is_inner = loop.parent != kNo<LoopId>;
    const bool unrolls = !holds_loop[id] && trips > 0 &&
                         trips <= (is_inner ? kShortInnerTrips : kShortTrips) &&
                         (trips - 1) * sizes[id] <= room && OnlyWayOut(kernel, id) == counter.test &&
                         !(may_fault && MayThrowFrom(kernel, id)) &&
                         std::ranges::count(special.run_ahead, loop.header, &SpeculatedLoop::header) == 0;
    if (unrolls) {
      room -= (trips - 1) * sizes[id];
      special.unrolled.push_back({loop.header, counter.test, static_cast<uint32_t>(trips)});
      FixBounds(kernel, special.unrolled.back(), facts, special);
    }
    if (!is_inner) continue;
    sizes[loop.parent] += trips * sizes[id];
    if (!unrolls) holds_loop[loop.parent] = true;
  }
  if (is_cpu) FixShortStrides(survey, ranges, special);
}

void RewriteLoops(const ir::Module& module, const Specialisation& special, ir::Function& item) {
  for (const SpeculatedLoop& loop : special.run_ahead) WriteRunAhead(loop, item);
  for (const RowVectors& vectors : special.strips) WriteRowVectors(vectors, module, item);
}

ir::Function Specialise(const ir::Module& module, const Specialisation& special) {
  ir::Function item = module.functions[ir::kKernelFunction];
  Substitute(special, item);
  RewriteLoops(module, special, item);
  for (const Unrolled& loop : special.unrolled) UnrollFully(loop, item);
  for (const SpeculatedLoop& hint : special.hinted)
    item.blocks[hint.header].unroll = static_cast<uint16_t>(hint.iterations);
  Tidy(module, item);
  HoistFromLoops(module, item);
  return item;
}

}  // namespace kernlift::schedule
