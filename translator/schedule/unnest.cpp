#include "translator/schedule/unnest.h"

#include <algorithm>

#include "translator/schedule/writer.h"

namespace kernlift::schedule {
namespace {

using ir::BlockId;
using ir::LoopId;
using ir::Op;

bool HasStore(const ir::Block& block) {
  return std::any_of(block.instructions.begin(), block.instructions.end(),
                     [](const ir::Instruction& instruction) { return instruction.op == Op::kStore; });
}

bool IsPlainKernel(const analysis::Survey& survey) {
  if (survey.call_order.size() > 1 || survey.observes_groups || survey.uses_atomics ||
      !survey.kernel().cfg.IsReducible()) {
    return false;
  }
  for (const ir::Block& block : survey.kernel().function.blocks) {
    for (const ir::Instruction& instruction : block.instructions) {
      const bool reads_range = instruction.op == Op::kGlobalId || instruction.op == Op::kGlobalSize;
      if (reads_range && instruction.immediate == Unnested::kDimension) return false;
      // A private array could carry values from one iteration to the next.
      if (analysis::IsAccess(instruction.op) &&
          survey.module.memories[instruction.As<ir::MemoryId>()].space != ir::Space::kGlobal) {
        return false;
      }
    }
  }
  return true;
}

// The outermost loop that holds every store and another loop.
LoopId FindOuterLoop(const analysis::Structure& kernel) {
  for (const ir::Loop& inner : kernel.loops.all()) {
    const LoopId outer = inner.parent;
    if (outer == kNo<LoopId> || kernel.loops[outer].parent != kNo<LoopId>) continue;
    if (std::all_of(kernel.cfg.order().begin(), kernel.cfg.order().end(), [&](BlockId block) {
          return kernel.loops.Contains(outer, block) || !HasStore(kernel.function.blocks[block]);
        })) {
      return outer;
    }
  }
  return kNo<LoopId>;
}

BlockId OnlyWayOut(const analysis::Structure& kernel, LoopId loop) {
  auto test = kNo<BlockId>;
  for (const BlockId block : kernel.loops[loop].blocks) {
    for (const ir::Edge& edge : kernel.function.blocks[block].terminator.edges) {
      if (kernel.loops.Contains(loop, edge.target)) continue;
      if (kernel.function.blocks[edge.target].terminator.exit == ir::Exit::kUnreachable) continue;
      if (test != kNo<BlockId>) return kNo<BlockId>;
      test = block;
    }
  }
  return test;
}

// For each parameter of the header, the addition or subtraction of an invariant that gives its next value.
std::optional<std::vector<const ir::Instruction*>> FindSteps(const analysis::Structure& kernel, LoopId loop) {
  const BlockId header = kernel.loops[loop].header;
  if (kernel.loops[loop].latches.size() != 1) return std::nullopt;
  std::vector<const ir::Instruction*> steps;
  for (const ir::Edge& edge : kernel.function.blocks[kernel.loops[loop].latches[0]].terminator.edges) {
    for (size_t i = 0; i < edge.arguments.size() && edge.target == header; ++i) {
      const ir::ValueId parameter = kernel.function.blocks[header].parameters[i];
      const ir::Instruction* step = kernel.definitions[edge.arguments[i]].instruction;
      if (step == nullptr || kernel.function.values[parameter].type != ir::kI32 ||
          (step->op != Op::kAdd && step->op != Op::kSub)) {
        return std::nullopt;
      }
      const size_t side = step->op == Op::kAdd && step->operands[1] == parameter ? 1 : 0;
      if (step->operands[side] != parameter || kernel.IsDefinedIn(loop, step->operands[1 - side]))
        return std::nullopt;
      steps.push_back(step);
    }
  }
  return steps;
}

}  // namespace

std::optional<Unnested> Unnest(const analysis::Survey& survey) {
  const analysis::Structure& kernel = survey.kernel();
  const LoopId loop = FindOuterLoop(kernel);
  if (loop == kNo<LoopId> || !IsPlainKernel(survey)) return std::nullopt;
  const BlockId test = OnlyWayOut(kernel, loop);
  const auto steps = FindSteps(kernel, loop);
  if (test == kNo<BlockId> || !steps) return std::nullopt;

  Unnested unnested{survey.module, loop, test};
  ir::Function& function = unnested.module.functions[ir::kKernelFunction];
  const BlockId header = kernel.loops[loop].header;
  const Values parameters = function.blocks[header].parameters;
  Writer code(function);
  const BlockId enter = code.AddBlock();
  const BlockId done = code.AddBlock();
  for (const BlockId block : kernel.cfg.order()) {
    const bool in_loop = kernel.loops.Contains(loop, block);
    for (ir::Edge& edge : function.blocks[block].terminator.edges) {
      if (edge.target == header) edge = in_loop ? ir::Edge{done} : ir::Edge{enter, edge.arguments};
    }
    if (in_loop && HasStore(function.blocks[block]) &&
        (block == test || !kernel.cfg.Dominates(test, block))) {
      unnested.tests_last = true;
    }
  }
  code.MoveTo(done);
  code.End(ir::Exit::kReturn);
  code.MoveTo(enter);
  const ir::ValueId iteration = code.Make(Op::kGlobalId, ir::kI32, {}, Unnested::kDimension);
  Values values = code.AddParameters(enter, code.TypesOf(parameters));
  for (size_t i = 0; i < values.size(); ++i) {
    const ir::Instruction& step = *steps->at(i);
    const ir::ValueId stride = step.operands[step.operands[0] == parameters[i] ? 1 : 0];
    values[i] = code.Binary(step.op, values[i], code.Multiply(iteration, stride));
  }
  code.Jump(header, values);
  return unnested;
}

}  // namespace kernlift::schedule
