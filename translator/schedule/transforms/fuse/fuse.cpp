// Loop fusion. Two loops that follow each other, run equally often and only compute values become one, which
// can be tiled and reads what they share once. An example is the two products of a gated layer.

#include <algorithm>
#include <utility>

#include "translator/passes/simplify.h"
#include "translator/schedule/base/loop_shape.h"
#include "translator/schedule/nest/counted_loop.h"
#include "translator/schedule/nest/recomputation.h"
#include "translator/schedule/nest/rewritten.h"
#include "translator/support/format.h"

namespace kernlift::schedule {
namespace {

// It adds one size: the number of iterations.
struct FuseStep {
  static constexpr std::string_view kName = "fuse";
  static constexpr Level kLevel = Level::kNest;

  void Visit(Fields& fields) { fields("loop", earlier)("with", later); }

  void Apply(Rewrite& rewrite) const {
    std::optional<ir::Module> fused = Fuse(analysis::Survey(rewrite.module));
    if (!fused) KL_UNREACHABLE();
    rewrite.module = std::move(*fused);
  }

  // Nothing if the later loop needs what the earlier one computes.
  std::optional<ir::Module> Fuse(const analysis::Survey& survey) const {
    const analysis::Structure& kernel = survey.kernel();
    const CountedLoop one = CountedLoop::At(kernel, earlier);
    const CountedLoop other = CountedLoop::At(kernel, later);
    ir::Module module = survey.module;
    Writer code(module.functions[ir::kKernelFunction]);
    const Values first = one.Intercept(code);
    Recomputation early(survey, code, [&](ir::ValueId value) -> std::optional<ir::ValueId> {
      const ir::BlockId block = kernel.definitions[value].block;
      if (kernel.loops.Contains(one.id(), block)) return kNo<ir::ValueId>;
      return kernel.cfg.Dominates(block, earlier) ? std::optional(value) : std::nullopt;
    });
    Values second;
    for (size_t i = 0; i < other.parameters().size(); ++i) {
      if (other.InitialOf(i) == kNo<ir::ValueId> ||
          (other.IsInduction(i) && early.Of(other.StrideOf(i)) != other.StrideOf(i))) {
        return std::nullopt;
      }
      second.push_back(early.Require(other.InitialOf(i)));
    }
    other.ReplaceInputs(code, [&](ir::ValueId input) { return early.Require(input); });
    if (early.has_failed()) return std::nullopt;

    const auto split = std::ssize(one.StateOf(first));
    const auto arguments = [&](ir::ValueId iteration, const Values& state) {
      Values own = one.ArgumentsAt(code, first, iteration, {state.begin(), state.begin() + split});
      return std::pair(std::move(own),
                       other.ArgumentsAt(code, second, iteration, {state.begin() + split, state.end()}));
    };
    const ir::ValueId trips = AddSize(module, code, "iterations");
    const Values last = code.For({trips}, one.StateOf(first) + other.StateOf(second),
                                 [&](ir::ValueId iteration, const Values& state) {
                                   const auto [own, others] = arguments(iteration, state);
                                   const Values next = one.StateOf(one.WriteIteration(code, own));
                                   return next + other.StateOf(other.WriteIteration(code, others));
                                 });
    const auto [own, others] = arguments(trips, last);
    const ir::BlockId end = code.block();
    other.Intercept(code);
    other.Leave(code, others);
    code.MoveTo(end);
    one.Leave(code, own);
    passes::Simplify(module);
    return module;
  }

  ir::BlockId earlier{};
  ir::BlockId later{};
};

// The loop that every item comes to after this one, with no fault or other loop between them.
std::optional<CountedLoop> LoopAfter(const LaunchAnalysis& launch, const CountedLoop& loop) {
  const analysis::Structure& kernel = launch.survey.kernel();
  const ir::LoopId outer = kernel.loops[loop.id()].parent;
  for (const ir::LoopId id : kernel.loops.all().ids()) {
    const ir::BlockId header = kernel.loops[id].header;
    if (id == loop.id() || kernel.loops[id].parent != outer || !kernel.cfg.Dominates(loop.header(), header))
      continue;
    std::vector<ir::BlockId> pending{
        kernel.function.blocks[loop.test()].terminator.edges.at(loop.ExitEdge()).target};
    IdVector<ir::BlockId, bool> seen(kernel.function.blocks.size());
    bool is_next = true;
    while (is_next && !pending.empty()) {
      const ir::BlockId block = pending.back();
      pending.pop_back();
      if (block == header || seen[block]) continue;
      seen[block] = true;
      const ir::Terminator& end = kernel.function.blocks[block].terminator;
      is_next = kernel.loops.Innermost(block) == outer && kernel.cfg.Dominates(loop.header(), block) &&
                end.exit != ir::Exit::kReturn && launch.survey.ChecksIn(block, launch.ranges.proven).empty();
      for (const ir::Edge& edge : end.edges) pending.push_back(edge.target);
    }
    if (is_next) return CountedLoop::Of(kernel, id);
  }
  return std::nullopt;
}

std::string OfferFusion(Search& search) {
  const std::shared_ptr<const LaunchAnalysis> launch = search.plain().launch;
  const analysis::Structure& kernel = launch->survey.kernel();
  for (const ir::LoopId id : kernel.loops.all().ids()) {
    const std::optional<CountedLoop> loop = CountedLoop::Of(kernel, id);
    const int64_t trips = loop ? ExactTrips(*launch, *loop).value_or(0) : 0;
    if (!loop || static_cast<double>(trips) < launch->target.tuning.tile.fewest_trips ||
        !OnlyComputes(*launch, id))
      continue;
    const std::optional<CountedLoop> next = LoopAfter(*launch, *loop);
    if (!next || ExactTrips(*launch, *next) != trips || !OnlyComputes(*launch, next->id())) continue;
    const FuseStep step{loop->header(), next->header()};
    std::optional<ir::Module> module = step.Fuse(launch->survey);
    const auto fused = module ? search.Analyse(std::move(*module), RequestWith(*launch, {trips})) : nullptr;
    if (!fused) continue;
    for (Candidate& candidate : search.Explore(fused)) {
      Adopt(candidate, step, "fused",
            Format("the loop{} runs in one with that{}", launch->Where(step.later),
                   launch->Where(step.earlier)));
      OfferRewritten(search, std::move(candidate));
    }
    // That search has fused any others.
    return kOutbid;
  }
  return "";
}

}  // namespace

extern const Transformation kFuse{
    .title = "loop fusion", .step = kSyntaxOf<FuseStep>, .offer = OfferFusion, .rewrites_nest = true};

}  // namespace kernlift::schedule
