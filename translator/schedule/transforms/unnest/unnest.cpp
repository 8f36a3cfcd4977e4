// Unnesting. In a nest of two loops, one that holds all the kernel's stores and carries nothing but counters
// becomes a dimension of the range, so that the other can be tiled. An example is the loop over columns in a
// kernel that computes a whole row in each work item.

#include <algorithm>
#include <optional>
#include <utility>

#include "translator/ir/walk.h"
#include "translator/schedule/base/loop_shape.h"
#include "translator/schedule/base/writer.h"
#include "translator/schedule/framework/transformation.h"
#include "translator/support/format.h"

namespace kernlift::schedule {
namespace {

using ir::BlockId;
using ir::LoopId;
using ir::Op;

// The new work items are numbered in this dimension.
constexpr int kNewDimension = 2;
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
      if (reads_range && instruction.immediate == kNewDimension) return false;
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

struct UnnestedLoop {
  ir::Module module;
  BlockId test{};  // The one block that leaves the loop.
  // Whether the loop has effects ahead of its test, and so runs once more than it repeats.
  bool tests_last = false;
};

// The result does the same only if its work items are independent and cannot fault.
std::optional<UnnestedLoop> UnnestLoop(const analysis::Survey& survey, LoopId loop) {
  const analysis::Structure& kernel = survey.kernel();
  const BlockId test = OnlyWayOut(kernel, loop);
  const auto steps = FindSteps(kernel, loop);
  if (test == kNo<BlockId> || !steps || !DoesEverything(kernel, loop)) return std::nullopt;

  UnnestedLoop result{survey.module, test};
  ir::Function& function = result.module.functions[ir::kKernelFunction];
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
      result.tests_last = true;
    }
  }

  if (!result.tests_last) {
    // Every work item is an iteration that passes the test.
    const ir::Edge in = function.blocks[test].terminator.edges.at(1 - leaving);
    code.MoveTo(test);
    code.Jump(in.target, in.arguments);
  }
  code.MoveTo(enter);
  const ir::ValueId iteration = code.Make(Op::kGlobalId, ir::kI32, {}, kNewDimension);
  Values values = code.AddParameters(enter, code.TypesOf(parameters));
  for (size_t i = 0; i < values.size(); ++i) {
    const ir::Instruction& step = *steps->at(i);
    const ir::ValueId stride = step.operands[step.operands[0] == parameters[i] ? 1 : 0];
    values[i] = code.Binary(step.op, values[i], code.Multiply(iteration, stride));
  }
  code.Jump(header, values);
  return result;
}

struct UnnestStep {
  static constexpr std::string_view kName = "unnest";
  static constexpr Level kLevel = Level::kNest;

  void Visit(Fields& fields) { fields("loop", header); }

  void Apply(Rewrite& rewrite) const {
    const analysis::Survey survey(rewrite.module);
    std::optional<UnnestedLoop> unnested = UnnestLoop(survey, survey.kernel().loops.Innermost(header));
    KL_INVARIANT(unnested);
    rewrite = Rewrite(std::move(unnested->module));
  }

  BlockId header{};
};

// Null unless the launch can have the loop as a dimension.
std::shared_ptr<const LaunchAnalysis> Unnest(const LaunchAnalysis& nested, LoopId loop) {
  const analysis::Counter& counter = nested.ranges.counters[loop];
  if (!counter.trips || !IsInNestOfTwo(nested.survey.kernel().loops, loop)) return nullptr;
  std::optional<UnnestedLoop> unnested = UnnestLoop(nested.survey, loop);
  if (!unnested || counter.test != unnested->test) return nullptr;
  const int64_t iterations = *counter.trips + (unnested->tests_last ? 1 : 0);
  if (iterations < 2 || iterations > INT32_MAX) return nullptr;
  Request request{nested.facts, nested.target, nested.options, false};
  request.facts.dimensions = kNewDimension + 1;
  request.facts.global[kNewDimension] = static_cast<int32_t>(iterations);
  auto launch = LaunchAnalysis::Of(analysis::SurveyOf(std::move(unnested->module)), std::move(request));
  return launch ? *launch : nullptr;
}

std::string OfferUnnesting(Search& search) {
  const LaunchAnalysis& launch = search.launch();
  if (!launch.options.block || !launch.options.permute || launch.ranges.CanFault() ||
      launch.facts.global[kNewDimension] > 1 || !IsPlainKernel(launch.survey))
    return "";
  const ir::Loops& loops = launch.survey.kernel().loops;
  for (const LoopId loop : loops.all().ids()) {
    const std::shared_ptr<const LaunchAnalysis> unnested = Unnest(launch, loop);
    if (!unnested) continue;
    for (Candidate& candidate : search.Explore(unnested)) {
      // Only a tile repays it, and having one shows that the new items are independent.
      if (!candidate.load) continue;
      candidate.Add(UnnestStep{loops[loop].header});
      candidate.Label(loops[loop].parent == kNo<LoopId> ? "unnested" : "unnested inside");
      search.candidates.push_back(std::move(candidate));
    }
  }
  return "";
}

std::string DescribeUnnesting(const Candidate& chosen) {
  const auto steps = chosen.schedule.All<UnnestStep>();
  if (steps.empty()) return "";
  return Format("the iterations of the loop{} are work items of their own, as getGlobalId({})",
                chosen.launch->Where(steps[0]->header), kNewDimension);
}

}  // namespace

extern const Transformation kUnnest{.title = "unnesting",
                                    .step = kSyntaxOf<UnnestStep>,
                                    .offer = OfferUnnesting,
                                    .describe = DescribeUnnesting};

}  // namespace kernlift::schedule
