// Split reductions. Where a few items each fold a long run of values with an associative operation, the run
// is cut into parts. A producer folds each part in a work item of its own, and the item then folds their
// results, and the iterations that were left over. That is exact for integers, minima and maxima. A sum of
// floats is split only if the user lets it be reordered.

#include <algorithm>
#include <cmath>
#include <utility>

#include "translator/passes/simplify.h"
#include "translator/schedule/nest/reductions.h"
#include "translator/schedule/nest/rewritten.h"
#include "translator/schedule/transforms/distribute/distribute.h"
#include "translator/support/format.h"

namespace kernlift::schedule {
namespace {

// It adds two sizes: the number of parts, and the iterations of each.
struct SplitStep {
  static constexpr std::string_view kName = "split";
  static constexpr Level kLevel = Level::kNest;

  void Visit(Fields& fields) { fields("loop", header)("lanes", lanes); }

  void Apply(Rewrite& rewrite) const { rewrite.module = Split(analysis::Survey(rewrite.module)); }

  ir::Module Split(const analysis::Survey& survey) const {
    const CountedLoop loop = CountedLoop::At(survey.kernel(), header);
    ir::Module module = survey.module;
    Writer code(module.functions[ir::kKernelFunction]);
    const Values first = loop.Intercept(code);
    const ir::ValueId parts = AddSize(module, code, "parts");
    const ir::ValueId trips = AddSize(module, code, "iterations");
    const ir::ValueId width = code.Int(lanes);
    std::vector<ir::Op> operations;
    Values identities;
    for (size_t i = 0; i < first.size(); ++i) {
      if (loop.IsInduction(i)) continue;
      const std::optional<ir::Op> operation = FindReduction(survey.kernel(), loop, i);
      if (!operation) KL_UNREACHABLE();
      operations.push_back(*operation);
      identities.push_back(IdentityOf(code, operations.back(), code.TypeOf(first[i])));
    }
    const auto fold_part = [&](ir::ValueId part, Values totals) {
      const ir::ValueId block =
          code.Multiply(code.Binary(ir::Op::kDiv, part, width), code.Multiply(trips, width));
      const ir::ValueId begin = code.Add(block, code.Binary(ir::Op::kRem, part, width));
      const Values partial = code.For({trips}, identities, [&](ir::ValueId turn, const Values& state) {
        const ir::ValueId iteration = code.Add(begin, code.Multiply(turn, width));
        return loop.StateOf(loop.WriteIteration(code, loop.ArgumentsAt(code, first, iteration, state)));
      });
      for (size_t i = 0; i < totals.size(); ++i)
        totals[i] = code.Binary(operations[i], totals[i], partial[i]);
      return totals;
    };
    const Values totals = code.For({parts}, loop.StateOf(first), fold_part);
    code.Jump(header, loop.ArgumentsAt(code, first, code.Multiply(parts, trips), totals));
    passes::Simplify(module);
    return module;
  }

  ir::BlockId header{};
  int32_t lanes = 1;  // So many parts take neighbouring iterations in turn.
};

bool ReadsNeighbours(const LaunchAnalysis& launch, ir::LoopId loop) {
  return std::ranges::any_of(launch.ranges.accesses, [&](const analysis::Access& access) {
    const analysis::Wide stride =
        analysis::Magnitude(access.index.CoefficientOf(launch.ranges.counters[loop].variable));
    return stride > 0 && stride < launch.target.tuning.tile.scattered;
  });
}

// Among the numbers from `most` down to half of it, the one that leaves the least of `total`.
int64_t NearestDivisor(int64_t total, int64_t most) {
  int64_t best = most;
  for (int64_t count = most; count > most / 2 && total % best != 0; --count) {
    if (total % count < total % best) best = count;
  }
  return best;
}

// It is the one that runs up to the last size.
ir::LoopId LoopOverOnePart(const analysis::Survey& split) {
  const analysis::Structure& kernel = split.kernel();
  for (const ir::LoopId loop : kernel.loops.all().ids()) {
    for (const ir::ValueId condition :
         kernel.function.blocks[kernel.loops[loop].header].terminator.operands) {
      const ir::Instruction* test = kernel.definitions[condition].instruction;
      const ir::Instruction* end = test != nullptr && test->op == ir::Op::kLt
                                       ? kernel.definitions[test->operands[1]].instruction
                                       : nullptr;
      if (end != nullptr && end->op == ir::Op::kScalar &&
          end->As<size_t>() + 1 == split.module.scalars.size())
        return loop;
    }
  }
  return kNo<ir::LoopId>;
}

void OfferParts(Search& search, const LaunchAnalysis& launch, const SplitStep& step, int64_t parts,
                int64_t trips) {
  const auto split = search.Analyse(step.Split(launch.survey), RequestWith(launch, {parts, trips}));
  const ir::LoopId inner = split ? LoopOverOnePart(split->survey) : kNo<ir::LoopId>;
  if (inner == kNo<ir::LoopId>) return;
  for (Candidate& candidate : Distribute(search, *split, inner)) {
    Adopt(
        candidate, step, Format("in {} parts", parts),
        Format("the loop{} is folded in {} parts of {} iterations", launch.Where(step.header), parts, trips));
    OfferRewritten(search, std::move(candidate));
  }
}

std::string OfferSplits(Search& search) {
  const std::shared_ptr<const LaunchAnalysis> launch = search.plain().launch;
  const Tuning::Split& tuning = launch->target.tuning.split;
  const analysis::Structure& kernel = launch->survey.kernel();
  const double units = launch->target.compute_units;
  std::string reason;
  for (const ir::LoopId id : kernel.loops.all().ids()) {
    const std::optional<CountedLoop> loop = CountedLoop::Of(kernel, id);
    const int64_t trips = loop ? ExactTrips(*launch, *loop).value_or(0) : 0;
    if (!loop || trips < 4 * tuning.fewest_trips || loop->StateOf(loop->parameters()).empty()) continue;
    const double runs = launch->Items() * Frequency(loop->header(), launch->survey, launch->ranges) /
                        static_cast<double>(trips);
    if (runs > tuning.few_items_per_unit * units || !OnlyComputes(*launch, id) ||
        WorkIn(*launch, id) <
            launch->target.tuning.nest.share_of_work * Work(launch->survey, launch->ranges)) {
      continue;
    }
    if (std::string obstacle = ObstacleToReordering(*launch, *loop); !obstacle.empty()) {
      reason = std::move(obstacle);
      continue;
    }
    const bool has_lanes = ReadsNeighbours(*launch, id) && trips >= tuning.lanes * tuning.fewest_trips;
    const SplitStep step{loop->header(), has_lanes ? tuning.lanes : 1};
    const int64_t rows = trips / step.lanes;
    // The item folds the parts' results one by one. With too many of them, that loop must be split in turn.
    const double filling = tuning.parts_per_unit * units / runs;
    const double balanced = 4 * std::sqrt(trips);
    for (const double wanted : {std::min(filling, balanced), filling > 4 * balanced ? filling : 0}) {
      const int64_t blocks = NearestDivisor(
          rows, std::clamp<int64_t>(std::llround(wanted / step.lanes), 1, rows / tuning.fewest_trips));
      if (wanted > 0 && blocks * step.lanes > 1)
        OfferParts(search, *launch, step, blocks * step.lanes, rows / blocks);
    }
    reason = kOutbid;
  }
  return reason;
}

}  // namespace

extern const Transformation kSplit{
    .title = "split reductions", .step = kSyntaxOf<SplitStep>, .offer = OfferSplits, .rewrites_nest = true};

}  // namespace kernlift::schedule
