// Scalar promotion. An element that a loop updates in every iteration, as in `c[i] += ...`, is carried in a
// variable, and stored once after the loop. The loop then only computes values, so that it can be
// distributed, fused or split.

#include <algorithm>
#include <ranges>
#include <utility>

#include "translator/ir/op_table.h"
#include "translator/passes/promote_cells.h"
#include "translator/passes/simplify.h"
#include "translator/schedule/nest/counted_loop.h"
#include "translator/schedule/nest/recomputation.h"
#include "translator/schedule/nest/rewritten.h"
#include "translator/support/format.h"

namespace kernlift::schedule {
namespace {

struct PromoteStep {
  static constexpr std::string_view kName = "promote";
  static constexpr Level kLevel = Level::kNest;

  struct Element {
    void Visit(Fields& fields) { fields("memory", memory)("index", index)("initial", initial); }

    ir::MemoryId memory{};
    ir::ValueId index{};
    std::optional<ir::ValueId> initial;  // What the kernel has just stored there.
  };

  void Visit(Fields& fields) { fields("loop", header)("elements", elements); }

  void Apply(Rewrite& rewrite) const {
    std::optional<ir::Module> promoted = Promote(analysis::Survey(rewrite.module));
    if (!promoted) KL_UNREACHABLE();
    rewrite.module = std::move(*promoted);
  }

  // Nothing if an index cannot be computed before the loop.
  std::optional<ir::Module> Promote(const analysis::Survey& survey) const {
    const analysis::Structure& kernel = survey.kernel();
    const CountedLoop loop = CountedLoop::At(kernel, header);
    ir::Module module = survey.module;
    Writer code(module.functions[ir::kKernelFunction]);
    const Values first = loop.Intercept(code);
    const ir::BlockId before = code.block();
    const ir::BlockId after = code.AddBlock();
    const ir::Edge exit =
        std::exchange(code.function().blocks[loop.test()].terminator.edges.at(loop.ExitEdge()), {after});
    Recomputation early(survey, code, [&](ir::ValueId value) {
      return kernel.IsDefinedIn(loop.id(), value) ? std::nullopt : std::optional(value);
    });
    const ir::ValueId zero = code.Int(0);
    for (const auto& [memory, place, initial] : elements) {
      const ir::Type type = ir::TypeOf(module.memories[memory].element);
      const ir::MemoryId cell = module.memories.Add(
          {.space = ir::Space::kPrivate, .element = module.memories[memory].element, .capacity = 1});
      const ir::ValueId index = early.Require(place);
      code.Do(ir::Op::kStore, {zero, initial ? *initial : code.Make(ir::Op::kLoad, type, {index}, memory)},
              cell);
      for (const ir::BlockId block : loop.blocks()) {
        for (ir::Instruction& access : code.function().blocks[block].instructions) {
          if (!ir::IsAccess(access.op) || access.As<ir::MemoryId>() != memory) continue;
          access.immediate = static_cast<int64_t>(cell);
          access.operands[0] = zero;
        }
      }
      code.MoveTo(after);
      code.Do(ir::Op::kStore, {index, code.Make(ir::Op::kLoad, type, {zero}, cell)}, memory);
      code.MoveTo(before);
    }
    if (early.has_failed()) return std::nullopt;
    code.Jump(header, first);
    code.MoveTo(after);
    code.Jump(exit.target, exit.arguments);
    passes::Simplify(module);
    passes::PromoteCells(module);
    passes::Simplify(module);
    module.memories.resize(survey.module.memories.size());
    return module;
  }

  ir::BlockId header{};
  std::vector<Element> elements;
};

// What the last store to that memory before the loop has left in the element, if that is plain to see.
std::optional<ir::ValueId> ValueOnEntry(const LaunchAnalysis& launch, const CountedLoop& loop,
                                        const analysis::Access& update) {
  const analysis::Structure& kernel = launch.survey.kernel();
  for (ir::BlockId block = loop.header();
       kernel.cfg.Predecessors(block).size() == (block == loop.header() ? 2 : 1);) {
    block = kernel.cfg.Dominator(block);
    for (const ir::Instruction& store : std::views::reverse(kernel.function.blocks[block].instructions)) {
      if (!ir::IsAccess(store.op) || store.op == ir::Op::kLoad || store.As<ir::MemoryId>() != update.memory())
        continue;
      const bool is_same =
          store.op == ir::Op::kStore && launch.ranges.forms[store.operands[0]] == update.index;
      return is_same ? std::optional(store.operands[1]) : std::nullopt;
    }
  }
  return std::nullopt;
}

// Nothing unless all that the loop writes can be promoted.
std::optional<PromoteStep> FindPromotion(const LaunchAnalysis& launch, const CountedLoop& loop) {
  const analysis::Structure& kernel = launch.survey.kernel();
  const analysis::VariableId counter = launch.ranges.counters[loop.id()].variable;
  const auto is_inside = [&](const analysis::Access& access) {
    return kernel.loops.Contains(loop.id(), access.block);
  };
  PromoteStep step{loop.header()};
  for (const analysis::Access& update : launch.ranges.accesses) {
    if (!is_inside(update) || !update.writes() ||
        std::ranges::count(step.elements, update.memory(), &PromoteStep::Element::memory) > 0)
      continue;
    const auto is_elsewhere = [&](const analysis::Access& other) {
      return is_inside(other) && other.memory() == update.memory() &&
             (other.index != update.index || other.instruction->op == ir::Op::kAtomic);
    };
    if ((!update.index.IsConstant() && update.index.terms.back().variable >= counter) ||
        !kernel.RunsEveryIteration(loop.id(), update.block) ||
        std::ranges::any_of(launch.ranges.accesses, is_elsewhere)) {
      return std::nullopt;
    }
    step.elements.push_back(
        {update.memory(), update.instruction->operands[0], ValueOnEntry(launch, loop, update)});
  }
  return step.elements.empty() ? std::nullopt : std::optional(step);
}

std::string OfferPromotion(Search& search) {
  const std::shared_ptr<const LaunchAnalysis> launch = search.plain().launch;
  const analysis::Structure& kernel = launch->survey.kernel();
  if (launch->survey.observes_groups) return "";
  // In their order, so that each starts from what the one before has left.
  for (const ir::BlockId block : kernel.cfg.order()) {
    const ir::LoopId id = kernel.loops.Innermost(block);
    if (id == kNo<ir::LoopId> || kernel.loops[id].header != block) continue;
    const std::optional<CountedLoop> loop = CountedLoop::Of(kernel, id);
    if (!loop || ExactTrips(*launch, *loop).value_or(0) < 2 || MayFaultIn(*launch, id)) continue;
    const std::optional<PromoteStep> step = FindPromotion(*launch, *loop);
    std::optional<ir::Module> module = step ? step->Promote(launch->survey) : std::nullopt;
    const auto promoted = module ? search.Analyse(std::move(*module), RequestWith(*launch, {})) : nullptr;
    if (!step || !promoted) continue;
    for (Candidate& candidate : search.Explore(promoted)) {
      // It gains nothing by itself that a driver would not find.
      if (candidate.rewrites.empty()) continue;
      Adopt(candidate, *step, "promoted",
            Format("the loop{} keeps its sums in variables", launch->Where(step->header)));
      search.candidates.push_back(std::move(candidate));
    }
    // That search has promoted any others.
    break;
  }
  return "";
}

}  // namespace

extern const Transformation kPromote{.title = "scalar promotion",
                                     .step = kSyntaxOf<PromoteStep>,
                                     .offer = OfferPromotion,
                                     .rewrites_nest = true};

}  // namespace kernlift::schedule
