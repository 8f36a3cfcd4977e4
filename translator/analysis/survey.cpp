#include "translator/analysis/survey.h"

#include <algorithm>
#include <span>
#include <utility>

#include "translator/ir/walk.h"

namespace kernlift::analysis {
namespace {

using ir::Op;

void Note(std::optional<ir::LocationId>& first, ir::LocationId location) {
  if (!first || *first == kNo<ir::LocationId>) first = location;
}

void NoteFeatures(const ir::Function& function, const ir::Instruction& instruction, Survey& survey) {
  const Op op = instruction.op;
  if (op == Op::kLocalId || op == Op::kLocalSize || op == Op::kGroupId || op == Op::kGroupCount ||
      op == Op::kBarrier) {
    Note(survey.observes_groups, instruction.location);
  }
  if (ir::IsAccess(op)) {
    const auto memory = instruction.As<ir::MemoryId>();
    survey.is_used[memory] = true;
    if (op != Op::kLoad) survey.is_written[memory] = true;
    if (survey.module.memories[memory].hand_over >= ir::HandOver::kOrdered)
      Note(survey.uses_atomics, instruction.location);
    if (survey.module.memories[memory].space == ir::Space::kLocal) {
      Note(survey.observes_groups, instruction.location);
    }
  }
  if (op == Op::kAtomic) Note(survey.uses_atomics, instruction.location);
  if (op == Op::kMath && instruction.As<ir::MathFunction>() == ir::MathFunction::kBitCount) {
    Note(survey.counts_bits, instruction.location);
  }
  // A constant has no line of its own, only that of a call which it was inlined through.
  const ir::LocationId place = instruction.operands.empty() ? kNo<ir::LocationId> : instruction.location;
  for (const std::span<const ir::ValueId> values :
       {std::span(instruction.results), std::span(instruction.operands)}) {
    for (const ir::ValueId value : values) {
      const ir::Type type = function.values[value].type;
      if (type == ir::kF64) Note(survey.uses_doubles, place);
      if (type == ir::kI64) Note(survey.uses_longs, place);
      if ((type == ir::kI64 || type == ir::kF64) && op == Op::kAtomic)
        Note(survey.uses_long_atomics, instruction.location);
    }
  }
}

// The values that decide where a function reads and writes, and what runs. Its callees are already tracked.
std::vector<ir::ValueId> Roots(const Survey& survey, const Structure& structure) {
  std::vector<ir::ValueId> roots;
  for (const ir::BlockId id : structure.cfg.order()) {
    const ir::Block& block = structure.function.blocks[id];
    if (block.terminator.exit == ir::Exit::kBranch) roots.push_back(block.terminator.operands[0]);
    for (const ir::Instruction& instruction : block.instructions) {
      if (ir::IsAccess(instruction.op) || instruction.op == Op::kCheck || instruction.op == Op::kReserve) {
        roots.push_back(instruction.operands[0]);
      }
      if (instruction.op != Op::kCall) continue;
      const auto callee = instruction.As<ir::FunctionId>();
      const auto& parameters = survey.module.functions[callee].blocks[ir::kEntryBlock].parameters;
      for (size_t i = 0; i < parameters.size(); ++i) {
        if (survey.is_tracked[callee][parameters[i]]) roots.push_back(instruction.operands[i]);
      }
    }
  }
  return roots;
}

void Track(ir::FunctionId id, Survey& survey) {
  const Structure& structure = survey.functions[id];
  IdVector<ir::ValueId, bool>& tracked = survey.is_tracked[id];
  std::vector<ir::ValueId> pending = Roots(survey, structure);
  while (!pending.empty()) {
    const ir::ValueId value = pending.back();
    pending.pop_back();
    if (tracked[value] || structure.function.values[value].type.IsFloat()) continue;
    tracked[value] = true;
    const Definition& definition = structure.definitions[value];
    if (const ir::Instruction* instruction = definition.instruction) {
      if (instruction->op == Op::kScalar && !survey.module.scalars[instruction->As<ir::ScalarId>()].is_opaque)
        survey.is_scalar_tracked[instruction->As<ir::ScalarId>()] = true;
      if (ir::HasEffect(instruction->op)) continue;
      pending.insert(pending.end(), instruction->operands.begin(), instruction->operands.end());
      continue;
    }
    for (const ir::BlockId from : structure.cfg.Predecessors(definition.block)) {
      for (const ir::Edge& edge : structure.function.blocks[from].terminator.edges) {
        if (edge.target == definition.block) pending.push_back(edge.arguments[definition.position]);
      }
    }
  }
}

}  // namespace

Structure::Structure(const ir::Function& function)
    : function(function), cfg(function), loops(function, cfg), definitions(function.values.size()) {
  for (const ir::BlockId id : cfg.order()) {
    uint32_t position = 0;
    for (const ir::ValueId parameter : function.blocks[id].parameters) {
      definitions[parameter] = {id, nullptr, position++};
    }
    position = 0;
    for (const ir::Instruction& instruction : function.blocks[id].instructions) {
      for (const ir::ValueId result : instruction.results) definitions[result] = {id, &instruction, position};
      ++position;
    }
  }
}

bool Structure::RunsEveryIteration(ir::LoopId loop, ir::BlockId block) const {
  const std::vector<ir::BlockId>& latches = loops[loop].latches;
  return std::all_of(latches.begin(), latches.end(),
                     [&](ir::BlockId latch) { return cfg.Dominates(block, latch); });
}

std::vector<const ir::Instruction*> Survey::ChecksIn(ir::BlockId block,
                                                     const std::vector<bool>& proven) const {
  std::vector<const ir::Instruction*> remaining;
  uint32_t check = first_check[ir::kKernelFunction][block];
  for (const ir::Instruction& instruction : kernel().function.blocks[block].instructions) {
    if (instruction.op == Op::kCheck && !proven.at(check++)) remaining.push_back(&instruction);
  }
  return remaining;
}

Survey::Survey(const ir::Module& module)
    : module(module),
      is_scalar_tracked(module.scalars.size()),
      is_used(module.memories.size()),
      is_written(module.memories.size()) {
  for (const ir::Function& function : module.functions) {
    functions.Add(Structure(function));
    is_tracked.Add(IdVector<ir::ValueId, bool>(function.values.size()));
    auto& first = first_check[first_check.Add({})];
    for (const ir::Block& block : function.blocks) {
      first.Add(static_cast<uint32_t>(checks.size()));
      for (const ir::Instruction& instruction : block.instructions) {
        if (instruction.op == Op::kCheck) checks.push_back(&instruction);
      }
    }
  }
  call_order = ir::CalleesFirst(module);
  for (const ir::FunctionId id : call_order) Track(id, *this);
  std::reverse(call_order.begin(), call_order.end());
  for (const ir::FunctionId id : call_order) {
    const ir::Function& function = module.functions[id];
    for (const ir::BlockId block : functions[id].cfg.order()) {
      for (const ir::Instruction& instruction : function.blocks[block].instructions) {
        NoteFeatures(function, instruction, *this);
      }
    }
  }
}

std::shared_ptr<const Survey> SurveyOf(ir::Module module) {
  struct Owner {
    explicit Owner(ir::Module source) : module(std::move(source)), survey(module) {}

    ir::Module module;
    Survey survey;
  };
  const auto owner = std::make_shared<const Owner>(std::move(module));
  return {owner, &owner->survey};
}

}  // namespace kernlift::analysis
