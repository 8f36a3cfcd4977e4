// Unnesting. Loops that hold the kernel's stores and carry nothing but counters become one new dimension of
// the range: each new item runs one iteration of each of them, and all the code around them. That is
// distribution and interchange at once. It is right if the analysis finds the new items independent, since
// each element then sees its accesses in their old order. Examples are the loop over columns in a kernel that
// computes a whole row in each item, and the two loops over j of a product in the order i, k, j.

#include <algorithm>
#include <set>
#include <utility>

#include "translator/ir/op_table.h"
#include "translator/ir/walk.h"
#include "translator/passes/promote_cells.h"
#include "translator/passes/simplify.h"
#include "translator/schedule/base/loop_shape.h"
#include "translator/schedule/nest/counted_loop.h"
#include "translator/schedule/nest/rewritten.h"
#include "translator/support/format.h"

namespace kernlift::schedule {
namespace {

using ir::BlockId;
using ir::LoopId;
using ir::Op;

// It adds one size: the number of iterations.
struct UnnestStep {
  static constexpr std::string_view kName = "unnest";
  static constexpr Level kLevel = Level::kNest;

  struct Loop {
    void Visit(Fields& fields) { fields("loop", header)("tested", keeps_test); }

    BlockId header{};
    bool keeps_test = false;  // Not every new item is an iteration that passes it.
  };

  void Visit(Fields& fields) { fields("loops", loops)("dimension", dimension)("shared", shares_dimension); }
  void Apply(Rewrite& rewrite) const { rewrite.module = Unnest(analysis::Survey(rewrite.module)); }

  ir::Module Unnest(const analysis::Survey& survey) const {
    const analysis::Structure& kernel = survey.kernel();
    ir::Module module = survey.module;
    Writer code(module.functions[ir::kKernelFunction]);
    const ir::ValueId iteration = ReadIteration(module, code);
    std::set<BlockId> unnested;
    for (const auto& [header, keeps_test] : loops) {
      const CountedLoop loop = CountedLoop::At(kernel, header);
      unnested.insert(loop.blocks().begin(), loop.blocks().end());
      const Values first = loop.Intercept(code);
      code.Jump(header, loop.ArgumentsAt(code, first, iteration, {}));
    }
    for (const auto& [header, keeps_test] : loops)
      EndAfterOneIteration(kernel, CountedLoop::At(kernel, header), keeps_test, code);
    for (const BlockId block : kernel.cfg.order())
      Rework(block, unnested.contains(block), iteration, module, code);
    passes::Simplify(module);
    passes::PromoteCells(module);
    passes::Simplify(module);
    return module;
  }

  // In a dimension that is shared, it is the lowest digit of the id, and the kernel gets the rest.
  ir::ValueId ReadIteration(ir::Module& module, Writer& code) const {
    const std::vector<ir::Instruction> entry =
        std::exchange(code.function().blocks[ir::kEntryBlock].instructions, {});
    const ir::ValueId extent = AddSize(module, code, "iterations");
    const ir::ValueId id = code.Make(Op::kGlobalId, ir::kI32, {}, dimension);
    const ir::ValueId size = code.Make(Op::kGlobalSize, ir::kI32, {}, dimension);
    const ir::ValueId iteration = shares_dimension ? code.Binary(Op::kRem, id, extent) : id;
    std::vector<ir::Instruction>& instructions = code.function().blocks[ir::kEntryBlock].instructions;
    instructions.insert(instructions.end(), entry.begin(), entry.end());
    ir::ForEachInstruction(code.function(), [&](ir::Instruction& leaf) {
      if ((leaf.op != Op::kGlobalId && leaf.op != Op::kGlobalSize) || leaf.immediate != dimension ||
          leaf.result() == id || leaf.result() == size) {
        return;
      }
      leaf = {Op::kDiv, {leaf.op == Op::kGlobalId ? id : size, extent}, leaf.results};
    });
    return iteration;
  }

  static void EndAfterOneIteration(const analysis::Structure& kernel, const CountedLoop& loop,
                                   bool keeps_test, Writer& code) {
    auto& blocks = code.function().blocks;
    const ir::Edge exit = blocks[loop.test()].terminator.edges.at(loop.ExitEdge());
    for (ir::Edge& edge : blocks[kernel.loops[loop.id()].latches[0]].terminator.edges) {
      if (edge.target == loop.header()) edge = exit;
    }
    if (!keeps_test) Decide(blocks[loop.test()].terminator, 1 - loop.ExitEdge());
  }

  // Each new item has one element of a private array. The first one makes the stores that are outside the
  // loops.
  static void Rework(BlockId block, bool is_unnested, ir::ValueId iteration, const ir::Module& module,
                     Writer& code) {
    const ir::Terminator end = code.function().blocks[block].terminator;
    code.MoveTo(block);
    for (ir::Instruction& instruction : std::exchange(code.function().blocks[block].instructions, {})) {
      const auto append = [&] { code.function().blocks[code.block()].instructions.push_back(instruction); };
      if (instruction.op == Op::kReserve) continue;
      if (ir::IsAccess(instruction.op) &&
          module.memories[instruction.As<ir::MemoryId>()].space == ir::Space::kPrivate)
        instruction.operands[0] = code.Int(0);
      if (instruction.op == Op::kStore && !is_unnested) {
        code.When(code.Compare(Op::kEq, iteration, code.Int(0)), append);
      } else {
        append();
      }
    }
    code.function().blocks[code.block()].terminator = end;
  }

  std::vector<Loop> loops;
  int dimension = 0;
  bool shares_dimension = false;  // The range has none to spare.
};

// Finds the loops that can be one dimension together with a given one.
class UnnestFinder {
 public:
  explicit UnnestFinder(const LaunchAnalysis& launch) : launch_(launch), kernel_(launch.survey.kernel()) {
    for (const BlockId block : kernel_.cfg.order()) {
      for (const ir::Instruction& instruction : kernel_.function.blocks[block].instructions) {
        const std::optional<analysis::Linear> index =
            ir::IsAccess(instruction.op) ? launch.ranges.forms[instruction.operands[0]] : std::nullopt;
        if (!index) continue;
        const bool is_private =
            launch.survey.module.memories[instruction.As<ir::MemoryId>()].space != ir::Space::kGlobal;
        if (is_private || instruction.op == Op::kStore) sites_.push_back({block, *index, is_private});
      }
    }
    for (const LoopId loop : kernel_.loops.all().ids()) extents_.Add(ExtentOf(loop));
  }

  int64_t extent(LoopId loop) const { return extents_[loop]; }

  std::optional<UnnestStep> With(LoopId seed) const {
    const int dimension = launch_.facts.global[2] > 1 && launch_.facts.global[1] == 1 ? 1 : 2;
    UnnestStep step{.dimension = dimension, .shares_dimension = launch_.facts.global.at(dimension) > 1};
    const auto own =
        std::ranges::find_if(sites_, [&](const Site& site) { return StrideOf(site, seed) != 0; });
    if (extents_[seed] < 2 || own == sites_.end()) return std::nullopt;
    std::set<LoopId> chosen;
    for (const Site& site : sites_) {
      const LoopId loop = LoopFor(site, seed, StrideOf(*own, seed));
      if (site.is_private &&
          (loop == kNo<LoopId> || site.index != analysis::Linear::Of(launch_.ranges.counters[loop].variable)))
        return std::nullopt;
      if (loop != kNo<LoopId>) chosen.insert(loop);
    }
    for (const LoopId loop : chosen) {
      const BlockId header = kernel_.loops[loop].header;
      if (std::ranges::count_if(chosen, [&](LoopId other) { return kernel_.loops.Contains(other, header); }) >
          1)
        return std::nullopt;
      step.loops.push_back({header, !launch_.ranges.counters[loop].trips || TestsLast(loop)});
    }
    return step;
  }

 private:
  // A store, or any access to a private array.
  struct Site {
    BlockId block;
    analysis::Linear index;
    bool is_private;
  };

  analysis::Wide StrideOf(const Site& site, LoopId loop) const {
    if (!kernel_.loops.Contains(loop, site.block)) return 0;
    return analysis::Magnitude(site.index.CoefficientOf(launch_.ranges.counters[loop].variable));
  }

  // Among the loops around the site that are as long as the seed, the one that moves it most nearly as the
  // seed moves its own.
  LoopId LoopFor(const Site& site, LoopId seed, analysis::Wide stride) const {
    if (kernel_.loops.Contains(seed, site.block)) return seed;
    auto best = kNo<LoopId>;
    for (LoopId loop = kernel_.loops.Innermost(site.block); loop != kNo<LoopId>;
         loop = kernel_.loops[loop].parent) {
      if (extents_[loop] != extents_[seed] || StrideOf(site, loop) == 0) continue;
      if (best == kNo<LoopId> || StrideOf(site, loop) == stride) best = loop;
    }
    return best;
  }

  // Whether the loop has a store ahead of its test, and so runs once more than it repeats.
  bool TestsLast(LoopId loop) const {
    const BlockId test = launch_.ranges.counters[loop].test;
    return std::ranges::any_of(sites_, [&](const Site& site) {
      return kernel_.loops.Contains(loop, site.block) &&
             (site.block == test || !kernel_.cfg.Dominates(test, site.block));
    });
  }

  // Whether a test that has once left the loop does so in all later iterations of the longest item's too.
  bool TestStaysFailed(const CountedLoop& loop) const {
    constexpr analysis::Interval kFarFromWrapping{-(1 << 30), 1 << 30};
    const analysis::Counter& counter = launch_.ranges.counters[loop.id()];
    const ir::Instruction* test =
        kernel_.definitions[kernel_.function.blocks[loop.test()].terminator.operands[0]].instruction;
    if (!counter.count || !counter.most_trips || test == nullptr ||
        (test->op != Op::kLt && test->op != Op::kLe))
      return false;
    const auto trips = static_cast<analysis::Wide>(*counter.most_trips);
    return std::ranges::all_of(test->operands, [&](ir::ValueId operand) {
      if (!kernel_.IsDefinedIn(loop.id(), operand)) return true;
      const std::optional<analysis::Linear>& form = launch_.ranges.forms[operand];
      if (!form || std::ranges::count(loop.parameters(), operand) == 0) return false;
      const analysis::Wide stride = form->CoefficientOf(counter.variable);
      const auto first = launch_.ranges.grid.RangeOf(*form - analysis::Linear::Of(counter.variable) * stride);
      return first && kFarFromWrapping.Contains(*first) &&
             analysis::Magnitude(stride) * trips < kFarFromWrapping.high;
    });
  }

  // The size of the dimension that the loop can become, or 0.
  int64_t ExtentOf(LoopId id) const {
    const std::optional<CountedLoop> loop = CountedLoop::Of(kernel_, id);
    const analysis::Counter& counter = launch_.ranges.counters[id];
    if (!loop || loop->test() == kNo<BlockId> || counter.test != loop->test() ||
        !loop->StateOf(loop->parameters()).empty() || loop->HasResults()) {
      return 0;
    }
    if (counter.trips) return *counter.trips < INT32_MAX ? *counter.trips + (TestsLast(id) ? 1 : 0) : 0;
    return !TestsLast(id) && TestStaysFailed(*loop) ? static_cast<int64_t>(counter.most_trips.value_or(0))
                                                    : 0;
  }

  const LaunchAnalysis& launch_;
  const analysis::Structure& kernel_;
  std::vector<Site> sites_;
  IdVector<LoopId, int64_t> extents_;
};

std::string OfferUnnesting(Search& search) {
  const std::shared_ptr<const LaunchAnalysis> launch = search.plain().launch;
  if (launch->ranges.CanFault() || !launch->obstacle.empty()) return "";
  const UnnestFinder finder(*launch);
  std::set<std::string> tried;
  std::string reason;
  for (const LoopId seed : launch->survey.kernel().loops.all().ids()) {
    const std::optional<UnnestStep> step = finder.With(seed);
    if (!step || launch->Items() * static_cast<double>(finder.extent(seed)) > INT32_MAX ||
        !tried.insert(StepOf<UnnestStep>(*step).PrintFields()).second)
      continue;
    Request request = RequestWith(*launch, {finder.extent(seed)});
    request.facts.dimensions = std::max(request.facts.dimensions, step->dimension + 1);
    request.facts.global.at(step->dimension) *= static_cast<int32_t>(finder.extent(seed));
    const auto unnested = search.Analyse(step->Unnest(launch->survey), std::move(request));
    if (!unnested || !unnested->obstacle.empty() || unnested->ranges.CanFault()) continue;
    const std::string description =
        Format("the iterations of the loop{}{} are work items of their own, as getGlobalId({})",
               launch->Where(launch->survey.kernel().loops[seed].header),
               step->loops.size() > 1 ? " and of those like it" : "", step->dimension);
    for (Candidate& candidate : search.Explore(unnested)) {
      Adopt(candidate, *step, "unnested", description);
      OfferRewritten(search, std::move(candidate));
    }
    reason = kOutbid;
  }
  return reason;
}

}  // namespace

extern const Transformation kUnnest{
    .title = "unnesting", .step = kSyntaxOf<UnnestStep>, .offer = OfferUnnesting, .rewrites_nest = true};

}  // namespace kernlift::schedule
