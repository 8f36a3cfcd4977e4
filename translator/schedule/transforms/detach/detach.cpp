// Detached folds. A loop that both stores and folds, as the second loop of a softmax stores exponentials and
// adds them up, can be neither tiled nor unnested. It becomes two: a copy without the stores computes the
// fold, and then the loop itself makes the stores. That is right if no load in it sees one of its stores.

#include <algorithm>
#include <utility>

#include "translator/ir/op_table.h"
#include "translator/ir/walk.h"
#include "translator/passes/simplify.h"
#include "translator/schedule/nest/counted_loop.h"
#include "translator/schedule/nest/rewritten.h"
#include "translator/support/format.h"

namespace kernlift::schedule {
namespace {

// It adds one size: the number of iterations.
struct DetachStep {
  static constexpr std::string_view kName = "detach";
  static constexpr Level kLevel = Level::kNest;

  void Visit(Fields& fields) { fields("loop", header); }
  void Apply(Rewrite& rewrite) const { rewrite.module = Detach(analysis::Survey(rewrite.module)); }

  ir::Module Detach(const analysis::Survey& survey) const {
    const analysis::Structure& kernel = survey.kernel();
    const CountedLoop loop = CountedLoop::At(kernel, header);
    ir::Module module = survey.module;
    Writer code(module.functions[ir::kKernelFunction]);
    const Values first = loop.Intercept(code);
    const Values results = code.For(
        {AddSize(module, code, "iterations")}, loop.StateOf(first),
        [&](ir::ValueId iteration, const Values& state) {
          return loop.StateOf(loop.WriteIteration(code, loop.ArgumentsAt(code, first, iteration, state)));
        });
    code.Jump(header, first);

    const Values state = loop.StateOf(loop.parameters());
    const auto take_result = [&](ir::ValueId& value) {
      if (const auto found = std::ranges::find(state, value); found != state.end())
        value = results[found - state.begin()];
    };
    for (const ir::BlockId id : code.function().blocks.ids()) {
      ir::Block& block = code.function().blocks[id];
      if (Index(id) >= kernel.function.blocks.size()) {
        std::erase_if(block.instructions,
                      [](const ir::Instruction& each) { return each.op == ir::Op::kStore; });
      } else if (!kernel.loops.Contains(loop.id(), id)) {
        ir::ForEachUse(block, take_result);
      }
    }
    std::ranges::for_each(code.function().blocks[header].terminator.edges.at(loop.ExitEdge()).arguments,
                          take_result);
    passes::Simplify(module);
    return module;
  }

  ir::BlockId header{};
};

bool HasOnlyGlobalStores(const LaunchAnalysis& launch, const CountedLoop& loop) {
  bool stores = false;
  for (const ir::BlockId block : loop.blocks()) {
    for (const ir::Instruction& each : launch.survey.kernel().function.blocks[block].instructions) {
      if (each.op == ir::Op::kCheck || ir::IsPure(each.op)) continue;
      if ((each.op != ir::Op::kLoad && each.op != ir::Op::kStore) ||
          launch.survey.module.memories[each.As<ir::MemoryId>()].space != ir::Space::kGlobal) {
        return false;
      }
      stores |= each.op == ir::Op::kStore;
    }
  }
  return stores;
}

// An iteration may load from an array that the loop stores to, if it loads its own element first.
bool NoLoadSeesAStore(const LaunchAnalysis& launch, const CountedLoop& loop) {
  const analysis::Structure& kernel = launch.survey.kernel();
  const auto is_inside = [&](const analysis::Access& access) {
    return kernel.loops.Contains(loop.id(), access.block);
  };
  const auto order = [&](const analysis::Access& access) {
    return std::pair(kernel.cfg.PositionOf(access.block), access.instruction);
  };
  for (const analysis::Access& store : launch.ranges.accesses) {
    if (!store.writes() || !is_inside(store)) continue;
    const bool is_own = kernel.loops.Innermost(store.block) == loop.id() && !store.index.IsConstant() &&
                        store.index.terms.back().variable == launch.ranges.counters[loop.id()].variable;
    const auto may_see = [&](const analysis::Access& load) {
      return load.reads() && is_inside(load) && load.memory() == store.memory() &&
             !(is_own && load.index == store.index && order(load) < order(store));
    };
    if (std::ranges::any_of(launch.ranges.accesses, may_see)) return false;
  }
  return true;
}

std::string OfferDetaching(Search& search) {
  const std::shared_ptr<const LaunchAnalysis> launch = search.plain().launch;
  const analysis::Structure& kernel = launch->survey.kernel();
  if (!launch->obstacle.empty() || !search.IsLong()) return "";
  for (const ir::LoopId id : kernel.loops.all().ids()) {
    const std::optional<CountedLoop> loop = CountedLoop::Of(kernel, id);
    if (!loop || kernel.loops[id].parent != kNo<ir::LoopId> || loop->test() != loop->header() ||
        !loop->HasResults(true)) {
      continue;
    }
    const int64_t trips = ExactTrips(*launch, *loop).value_or(0);
    if (trips < 2 || MayFaultIn(*launch, id) || !HasOnlyGlobalStores(*launch, *loop) ||
        !NoLoadSeesAStore(*launch, *loop))
      continue;
    const DetachStep step{loop->header()};
    // That search detaches any others.
    return OfferOnlyRewrite(
        search, step, step.Detach(launch->survey), RequestWith(*launch, {trips}), "detached",
        Format("the loop{} is run once for its fold and once for its stores", launch->Where(step.header)));
  }
  return "";
}

}  // namespace

extern const Transformation kDetach{
    .title = "detached folds", .step = kSyntaxOf<DetachStep>, .offer = OfferDetaching, .rewrites_nest = true};

}  // namespace kernlift::schedule
