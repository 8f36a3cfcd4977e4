#include "translator/schedule/transforms/balance/row.h"

#include <algorithm>
#include <set>

#include "translator/analysis/guards.h"
#include "translator/ir/op_table.h"

namespace kernlift::schedule {
namespace {

using ir::Op;

bool IsConstantAbove(const analysis::Structure& kernel, ir::ValueId value, int64_t low,
                     int64_t high = INT32_MAX) {
  const ir::Instruction* constant = kernel.definitions[value].instruction;
  return constant != nullptr && constant->op == Op::kConstant && constant->immediate > low &&
         constant->immediate <= high;
}

// Whether no two iterations get the same value, since it is the counter or comes from an atomic that only
// goes up. An invariant may be added to either.
bool DiffersInEach(const LaunchAnalysis& launch, const CountedLoop& loop, ir::ValueId value) {
  const analysis::Structure& kernel = launch.survey.kernel();
  const ir::Instruction* source = kernel.definitions[value].instruction;
  if (!kernel.IsDefinedIn(loop.id(), value)) return false;
  if (source == nullptr) {
    const analysis::Definition& parameter = kernel.definitions[value];
    return parameter.block == loop.header() &&
           IsConstantAbove(kernel, loop.StrideOf(parameter.position), 0, 1);
  }
  for (size_t side = 0; source->op == Op::kAdd && side < 2; ++side) {
    if (!kernel.IsDefinedIn(loop.id(), source->operands[side]))
      return DiffersInEach(launch, loop, source->operands[1 - side]);
  }
  const auto disturbs = [&](const analysis::Access& other) {
    return other.writes() && other.memory() == source->As<ir::MemoryId>() && other.instruction != source;
  };
  return source->op == Op::kAtomic && source->atomic == ir::AtomicOp::kAdd &&
         !kernel.IsDefinedIn(loop.id(), source->operands[0]) &&
         IsConstantAbove(kernel, source->operands[1], 0) &&
         std::ranges::none_of(launch.ranges.accesses, disturbs);
}

// Whether the store's element is one that no other iteration touches.
bool HasOwnElement(const LaunchAnalysis& launch, const CountedLoop& loop, const analysis::Access& store) {
  const analysis::VariableId counter = launch.ranges.counters[loop.id()].variable;
  const bool moves_with_counter = !store.index.IsConstant() && store.index.terms.back().variable == counter;
  const auto is_elsewhere = [&](const analysis::Access& other) {
    return other.memory() == store.memory() && other.index != store.index &&
           launch.survey.kernel().loops.Contains(loop.id(), other.block);
  };
  return (moves_with_counter || DiffersInEach(launch, loop, store.instruction->operands[0])) &&
         std::ranges::none_of(launch.ranges.accesses, is_elsewhere);
}

}  // namespace

std::optional<Row> Row::Of(const analysis::Structure& kernel, ir::LoopId loop) {
  const std::optional<CountedLoop> counted = CountedLoop::Of(kernel, loop);
  if (!counted || counted->test() != counted->header() || kernel.loops[loop].parent != kNo<ir::LoopId>)
    return std::nullopt;
  const ir::Block& header = kernel.function.blocks[counted->header()];
  const ir::Instruction* test = kernel.definitions[header.terminator.operands[0]].instruction;
  const size_t side = 1 - counted->ExitEdge();
  if (test == nullptr || test->op != (side == 0 ? Op::kLt : Op::kLe) ||
      !std::ranges::all_of(header.instructions, ir::IsPure, &ir::Instruction::op)) {
    return std::nullopt;
  }
  const auto counter = static_cast<size_t>(std::ranges::find(header.parameters, test->operands[side]) -
                                           header.parameters.begin());
  if (counter == header.parameters.size() || kernel.function.values[test->operands[side]].type != ir::kI32 ||
      !counted->IsInduction(counter) ||
      kernel.definitions[counted->next()[counter]].instruction->op != Op::kAdd ||
      !IsConstantAbove(kernel, counted->StrideOf(counter), 0, 1) ||
      kernel.IsDefinedIn(loop, test->operands[1 - side])) {
    return std::nullopt;
  }
  return Row{*counted, counter, test->operands[1 - side]};
}

std::optional<Values> FindRowTerms(const analysis::Structure& kernel, const CountedLoop& loop) {
  const Values state = loop.StateOf(loop.parameters());
  std::set<ir::ValueId> late(state.begin(), state.end());
  std::set<ir::ValueId> terms;
  const auto is_late = [&](ir::ValueId value) { return late.contains(value); };
  const auto need = [&](ir::ValueId value) {
    if (!is_late(value) && kernel.IsDefinedIn(loop.id(), value) &&
        std::ranges::count(loop.parameters(), value) == 0)
      terms.insert(value);
  };
  for (const ir::BlockId id : loop.blocks()) {
    const ir::Block& block = kernel.function.blocks[id];
    if (kernel.loops.Innermost(id) != loop.id()) return std::nullopt;
    for (size_t i = 0; id != loop.header() && i < block.parameters.size(); ++i) {
      const Values arguments = analysis::ArgumentsOf(kernel, id, i);
      if (std::ranges::none_of(arguments, is_late)) continue;
      late.insert(block.parameters[i]);
      std::ranges::for_each(arguments, need);
    }
    for (const ir::Instruction& instruction : block.instructions) {
      if (ir::HasEffect(instruction.op) && instruction.op != Op::kCheck) return std::nullopt;
      if (std::ranges::none_of(instruction.operands, is_late)) continue;
      if (!ir::IsPure(instruction.op)) return std::nullopt;
      late.insert(instruction.result());
      std::ranges::for_each(instruction.operands, need);
    }
    if (std::ranges::any_of(block.terminator.operands, is_late)) return std::nullopt;
    if (id != loop.header()) std::ranges::for_each(block.terminator.operands, need);
  }
  std::ranges::for_each(loop.StateOf(loop.next()), need);
  return Values(terms.begin(), terms.end());
}

bool IsIndependentInnerCall(const LaunchAnalysis& launch, const CountedLoop& loop) {
  const analysis::Structure& kernel = launch.survey.kernel();
  const ir::LocationId place = kernel.function.blocks[loop.header()].terminator.location;
  if (place == kNo<ir::LocationId> || !loop.StateOf(loop.parameters()).empty() ||
      !launch.survey.module.locations[place].frame.class_name.starts_with(
          "dev.kernlift.internal.parallel.Each")) {
    return false;
  }
  // The item must end with the loop.
  for (ir::BlockId block = kernel.function.blocks[loop.test()].terminator.edges.at(loop.ExitEdge()).target;
       ;) {
    const ir::Terminator& end = kernel.function.blocks[block].terminator;
    if (!launch.survey.ChecksIn(block, launch.proven).empty()) return false;
    if (end.exit == ir::Exit::kReturn) break;
    if (end.exit != ir::Exit::kJump || kernel.loops.Innermost(block) != kNo<ir::LoopId>) return false;
    block = end.edges[0].target;
  }
  std::set<ir::MemoryId> atomic;
  for (const analysis::Access& access : launch.ranges.accesses) {
    // An item's lines are printed in the order in which they were recorded.
    if (launch.survey.module.memories[access.memory()].is_log) return false;
    if (access.instruction->op == Op::kAtomic) atomic.insert(access.memory());
  }
  return std::ranges::all_of(launch.ranges.accesses, [&](const analysis::Access& access) {
    return !access.writes() || (kernel.loops.Contains(loop.id(), access.block) &&
                                (atomic.contains(access.memory()) || HasOwnElement(launch, loop, access)));
  });
}

}  // namespace kernlift::schedule
