#include "translator/schedule/transforms/unnest/unnest.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "translator/ir/walk.h"
#include "translator/schedule/base/loop_shape.h"
#include "translator/schedule/base/writer.h"

namespace kernlift::schedule {
namespace {

using ir::BlockId;
using ir::LoopId;
using ir::Op;

// A larger kernel gains little from tiled, and is dear to copy.
constexpr size_t kMaxNestValues = 2000;

bool HasStore(const ir::Block& block) {
  return std::any_of(block.instructions.begin(), block.instructions.end(),
                     [](const ir::Instruction& instruction) { return instruction.op == Op::kStore; });
}

bool IsPlainKernel(const analysis::Survey& survey) {
  if (survey.kernel().function.values.size() > kMaxNestValues || survey.call_order.size() > 1 ||
      survey.observes_groups || survey.uses_atomics || !survey.kernel().cfg.IsReducible()) {
    return false;
  }
  for (const ir::Block& block : survey.kernel().function.blocks) {
    for (const ir::Instruction& instruction : block.instructions) {
      const bool reads_range = instruction.op == Op::kGlobalId || instruction.op == Op::kGlobalSize;
      if (reads_range && instruction.immediate == Unnested::kDimension) return false;
      // A private array could carry values from one iteration to the next.
      if (ir::IsAccess(instruction.op) &&
          survey.module.memories[instruction.As<ir::MemoryId>()].space != ir::Space::kGlobal) {
        return false;
      }
    }
  }
  return true;
}

bool IsInNestOfTwo(const ir::Loops& loops, LoopId loop) {
  const LoopId outer = loops[loop].parent == kNo<LoopId> ? loop : loops[loop].parent;
  const auto is_inner = [&](const ir::Loop& other) { return other.parent == outer; };
  return loops[outer].parent == kNo<LoopId> &&
         std::count_if(loops.all().begin(), loops.all().end(), is_inner) == 1;
}

// Whether the rest of the kernel neither stores nor uses what the loop computes.
bool DoesEverything(const analysis::Structure& kernel, LoopId loop) {
  bool escapes = false;
  const auto note = [&](ir::ValueId value) { escapes = escapes || kernel.IsDefinedIn(loop, value); };
  for (const BlockId id : kernel.cfg.order()) {
    const ir::Block& block = kernel.function.blocks[id];
    // A block that only throws is never reached in a launch that cannot fault.
    if (block.terminator.exit == ir::Exit::kUnreachable) continue;
    if (!kernel.loops.Contains(loop, id)) {
      if (HasStore(block)) return false;
      ir::ForEachUse(block, note);
    }
    for (const ir::Edge& edge : block.terminator.edges) {
      if (!kernel.loops.Contains(loop, edge.target))
        std::for_each(edge.arguments.begin(), edge.arguments.end(), note);
    }
  }
  return !escapes;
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

std::unique_ptr<Unnested> UnnestLoop(const analysis::Survey& survey, LoopId loop) {
  const analysis::Structure& kernel = survey.kernel();
  const BlockId test = OnlyWayOut(kernel, loop);
  const auto steps = FindSteps(kernel, loop);
  if (test == kNo<BlockId> || !steps || !DoesEverything(kernel, loop)) return nullptr;

  Unnested::Origin origin{loop, test};
  ir::Module module = survey.module;
  ir::Function& function = module.functions[ir::kKernelFunction];
  const std::vector<ir::Edge>& ways = kernel.function.blocks[test].terminator.edges;
  const size_t leaving = kernel.loops.Contains(loop, ways.at(0).target) ? 1 : 0;
  const BlockId header = kernel.loops[loop].header;
  const Values parameters = function.blocks[header].parameters;
  Writer code(function);
  const BlockId enter = code.AddBlock();

  for (const BlockId block : kernel.cfg.order()) {
    const bool in_loop = kernel.loops.Contains(loop, block);
    for (ir::Edge& edge : function.blocks[block].terminator.edges) {
      if (edge.target == header) edge = in_loop ? ways.at(leaving) : ir::Edge{enter, edge.arguments};
    }
    if (in_loop && HasStore(function.blocks[block]) &&
        (block == test || !kernel.cfg.Dominates(test, block))) {
      origin.tests_last = true;
    }
  }

  if (!origin.tests_last) {
    // Every work item is an iteration that passes the test.
    const ir::Edge in = function.blocks[test].terminator.edges.at(1 - leaving);
    code.MoveTo(test);
    code.Jump(in.target, in.arguments);
  }
  code.MoveTo(enter);
  const ir::ValueId iteration = code.Make(Op::kGlobalId, ir::kI32, {}, Unnested::kDimension);
  Values values = code.AddParameters(enter, code.TypesOf(parameters));
  for (size_t i = 0; i < values.size(); ++i) {
    const ir::Instruction& step = *steps->at(i);
    const ir::ValueId stride = step.operands[step.operands[0] == parameters[i] ? 1 : 0];
    values[i] = code.Binary(step.op, values[i], code.Multiply(iteration, stride));
  }
  code.Jump(header, values);
  return std::make_unique<Unnested>(std::move(module), origin);
}

}  // namespace

Unnested::Unnested(ir::Module result, const Origin& from)
    : module(std::move(result)), survey(module), origin(from) {}

std::vector<std::unique_ptr<Unnested>> Unnest(const analysis::Survey& survey) {
  std::vector<std::unique_ptr<Unnested>> forms;
  if (!IsPlainKernel(survey)) return forms;
  const ir::Loops& loops = survey.kernel().loops;
  for (const LoopId loop : loops.all().ids()) {
    if (!IsInNestOfTwo(loops, loop)) continue;
    if (auto unnested = UnnestLoop(survey, loop)) forms.push_back(std::move(unnested));
  }
  return forms;
}

}  // namespace kernlift::schedule
