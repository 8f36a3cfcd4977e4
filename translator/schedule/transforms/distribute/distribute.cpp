// Loop distribution. A loop that only computes values moves to a kernel of its own, which runs first and has
// a work item for each time that the loop runs. Those items are independent whatever the rest of the kernel
// does, so they can be tiled. That takes the product out of a search for the nearest point, out of a
// reduction, or out of a kernel with atomics or a second product.

#include "translator/schedule/transforms/distribute/distribute.h"

#include <algorithm>
#include <functional>
#include <numeric>
#include <set>
#include <tuple>
#include <utility>

#include "translator/analysis/duration.h"
#include "translator/ir/op_table.h"
#include "translator/ir/typing.h"
#include "translator/schedule/nest/rewritten.h"
#include "translator/schedule/transforms/distribute/distribution.h"
#include "translator/support/format.h"

namespace kernlift::schedule {
namespace {

struct DistributeStep : Distribution {
  static constexpr std::string_view kName = "distribute";
  static constexpr Level kLevel = Level::kNest;

  void Visit(Fields& fields) {
    VisitChoices(fields);
    fields("producer", is_producer);
  }

  void Apply(Rewrite& rewrite) const {
    const analysis::Survey survey(rewrite.module);
    std::optional<ir::Module> rewritten = is_producer ? Producer(survey) : Consumer(survey);
    if (!rewritten) KL_UNREACHABLE();
    rewrite.module = std::move(*rewritten);
  }

  bool is_producer = false;
};

// A distribution with the numbers of one launch.
struct SizedDistribution {
  double Runs() const {
    return std::accumulate(extents.begin(), extents.end(), 1.0, std::multiplies<double>());
  }

  Distribution distribution;
  std::vector<int64_t> extents;
  std::vector<int64_t> other_sizes;
};

// Whether the loop reads closer elements from one iteration of the loop around it to the next than from one
// item to the next.
bool FollowsOuterLoop(const LaunchAnalysis& launch, ir::LoopId loop) {
  const ir::Loops& loops = launch.survey.kernel().loops;
  if (loops[loop].parent == kNo<ir::LoopId>) return false;
  const analysis::VariableId outer = launch.ranges.counters[loops[loop].parent].variable;
  const analysis::VariableId counter = launch.ranges.counters[loop].variable;
  analysis::Wide along_loops = INT64_MAX;
  analysis::Wide along_items = INT64_MAX;
  for (const analysis::Access& access : launch.ranges.accesses) {
    if (!loops.Contains(loop, access.block)) continue;
    for (const auto& [variable, coefficient] : access.index.terms) {
      if (variable < outer && !launch.ranges.grid.IsAxis(variable)) continue;
      analysis::Wide& shortest = variable < outer ? along_items : along_loops;
      if (variable < counter) shortest = std::min(shortest, analysis::Magnitude(coefficient));
    }
  }
  return along_loops < along_items;
}

std::optional<SizedDistribution> ByDigits(const LaunchAnalysis& launch, ir::LoopId loop) {
  const analysis::Structure& kernel = launch.survey.kernel();
  const ir::BlockId header = kernel.loops[loop].header;
  SizedDistribution sized{.distribution = {header, launch.facts.dimensions, FollowsOuterLoop(launch, loop)},
                          .other_sizes = {launch.facts.local.begin(), launch.facts.local.end()}};
  for (const auto& [dimension, outer] : sized.distribution.DigitsIn(kernel)) {
    if (outer == kNo<ir::LoopId>) {
      sized.extents.push_back(launch.facts.global.at(dimension));
      continue;
    }
    const analysis::Counter& counter = launch.ranges.counters[outer];
    if (!counter.most_trips || *counter.most_trips >= INT32_MAX) return std::nullopt;
    const bool follows_test = kernel.cfg.Dominates(counter.test, header);
    sized.extents.push_back(static_cast<int64_t>(*counter.most_trips) + (follows_test ? 0 : 1));
  }
  return sized;
}

// The int through which alone the loop's inputs rest on the ids and on the loops around it, as the index of a
// term does in a reduction. The nearest to the loop is taken.
std::optional<ir::ValueId> FindKey(const LaunchAnalysis& launch, const CountedLoop& loop) {
  const analysis::Structure& kernel = launch.survey.kernel();
  const auto is_later = [&](ir::ValueId left, ir::ValueId right) {
    const auto place = [&](ir::ValueId value) {
      const analysis::Definition& definition = kernel.definitions[value];
      return std::tuple(kernel.cfg.PositionOf(definition.block), definition.instruction != nullptr,
                        definition.position);
    };
    return place(left) > place(right);
  };
  std::set<ir::ValueId, decltype(is_later)> frontier(is_later);
  const auto reach = [&](ir::ValueId value) {
    const std::optional<analysis::Linear>& form = launch.ranges.forms[value];
    const ir::Instruction* instruction = kernel.definitions[value].instruction;
    const bool is_given = instruction != nullptr && instruction->op <= ir::Op::kPassId;
    if (!is_given && !(form && form->IsConstant())) frontier.insert(value);
  };
  std::ranges::for_each(loop.Inputs(), reach);
  for (size_t i = 0; i < loop.parameters().size(); ++i) {
    if (loop.InitialOf(i) != kNo<ir::ValueId>) reach(loop.InitialOf(i));
  }
  while (!frontier.empty()) {
    const ir::ValueId latest = frontier.extract(frontier.begin()).value();
    const std::optional<analysis::Linear>& form = launch.ranges.forms[latest];
    const auto is_unit = [](const analysis::Term& term) { return term.coefficient == 1; };
    if (frontier.empty() && form && kernel.function.values[latest].type == ir::kI32 &&
        std::ranges::any_of(form->terms, is_unit)) {
      return latest;
    }
    const ir::Instruction* instruction = kernel.definitions[latest].instruction;
    if (instruction == nullptr || instruction->operands.empty() || ir::HasEffect(instruction->op)) break;
    std::ranges::for_each(instruction->operands, reach);
  }
  return std::nullopt;
}

std::optional<SizedDistribution> ByKey(const LaunchAnalysis& launch, const CountedLoop& loop) {
  const std::optional<ir::ValueId> key = FindKey(launch, loop);
  if (!key) return std::nullopt;
  const auto range =
      analysis::FindRangeAt(launch.survey, launch.facts, launch.ranges.grid, loop.header(), *key);
  if (!range) return std::nullopt;
  return SizedDistribution{{.header = loop.header(), .key = key},
                           {static_cast<int64_t>(range->high - range->low + 1)},
                           {static_cast<int64_t>(range->low)}};
}

// A producer has no checks and no way to be stopped.
bool IsSafeProducer(const LaunchAnalysis& producer) {
  const auto is_inside = [&](const analysis::Access& access) {
    return access.span.low >= 0 &&
           access.span.high < producer.facts.buffer_lengths.at(Index(access.memory()));
  };
  return std::ranges::all_of(producer.ranges.accesses, is_inside) &&
         analysis::EstimateEffort(producer.survey, producer.ranges).is_bounded;
}

std::vector<Candidate> Explore(Search& search, const LaunchAnalysis& launch, const SizedDistribution& sized) {
  const auto& [distribution, extents, other_sizes] = sized;
  const analysis::Structure& kernel = launch.survey.kernel();
  const double runs = sized.Runs();
  if (runs < 1 || runs > INT32_MAX) return {};

  std::vector<int64_t> sizes = extents;
  sizes.insert(sizes.end(), other_sizes.begin(), other_sizes.end());
  ProducerOutputs outputs{RequestWith(launch, sizes)};
  for (const size_t result : distribution.ResultsIn(kernel)) {
    const ir::Type type =
        kernel.function.values[kernel.function.blocks[distribution.header].parameters[result]].type;
    if (!outputs.Add(runs, ir::PrimitiveFor(type))) return {};
  }
  std::optional<ir::Module> module =
      outputs.bytes.empty() ? std::nullopt : distribution.Producer(launch.survey);
  if (!module) return {};

  Request own = outputs.request;
  own.facts.dimensions = static_cast<int>(std::min<size_t>(extents.size(), 3));
  own.facts.global = own.facts.local = {1, 1, 1};
  for (size_t i = 0; i < extents.size(); ++i)
    own.facts.global.at(std::min<size_t>(i, 2)) *= static_cast<int32_t>(extents[i]);
  own.facts.local_is_derived = true;
  own.facts.may_follow_fault = false;
  const auto producer = search.Analyse(std::move(*module), std::move(own));
  if (!producer || !IsSafeProducer(*producer)) return {};
  const auto consumer = search.Analyse(distribution.Consumer(launch.survey), outputs.request);
  if (!consumer) return {};

  const Candidate rest = search.Explore(consumer).front();
  const std::string description = Format("the loop{} is a kernel of its own, with {:.0f} work items",
                                         launch.Where(distribution.header), runs);
  std::vector<Candidate> candidates;
  for (Candidate& first : search.Explore(producer)) {
    Candidate& both = candidates.emplace_back(rest);
    Adopt(both, DistributeStep{distribution}, "after a kernel that is " + first.Name(), description);
    first.Prepend(std::make_shared<const StepOf<DistributeStep>>(DistributeStep{distribution, true}));
    PutFirst(std::move(first), outputs, both);
  }
  return candidates;
}

// A loop that is all of an independent item's work can be tiled where it is.
bool MayGainFromOwnKernel(const LaunchAnalysis& launch, ir::LoopId loop) {
  const Tuning::Nest& tuning = launch.target.tuning.nest;
  const ir::Loop& own = launch.survey.kernel().loops[loop];
  const double work = WorkIn(launch, loop);
  const double share = work / Work(launch.survey, launch.ranges);
  const double trips = TypicalTrips(launch.ranges.counters[loop], launch.ranges.grid);
  const double runs = Frequency(own.header, launch.survey, launch.ranges) / trips;
  const bool is_innermost = std::ranges::all_of(
      own.blocks, [&](ir::BlockId block) { return launch.survey.kernel().loops.Innermost(block) == loop; });
  if (is_innermost && trips <= tuning.unrolled_trips) return false;
  return share >= tuning.share_of_work && work / runs >= tuning.operations_per_value &&
         (own.parent != kNo<ir::LoopId> || !launch.obstacle.empty() || share < 1 - tuning.share_of_work);
}

std::string OfferDistributions(Search& search) {
  const std::shared_ptr<const LaunchAnalysis> launch = search.plain().launch;
  std::string reason;
  for (const ir::LoopId loop : launch->survey.kernel().loops.all().ids()) {
    if (!MayGainFromOwnKernel(*launch, loop)) continue;
    for (Candidate& candidate : Distribute(search, *launch, loop)) {
      OfferRewritten(search, std::move(candidate));
      reason = kOutbid;
    }
  }
  return reason;
}

}  // namespace

std::vector<Candidate> Distribute(Search& search, const LaunchAnalysis& launch, ir::LoopId loop) {
  const std::optional<CountedLoop> counted = CountedLoop::Of(launch.survey.kernel(), loop);
  if (!counted || counted->test() == kNo<ir::BlockId> || !OnlyComputes(launch, loop)) return {};
  const std::optional<SizedDistribution> by_digits = ByDigits(launch, loop);
  // With a key the producer's range is the one that the user thinks in, whatever order the kernel takes it
  // in.
  const bool has_one_digit = by_digits && by_digits->extents.size() == 1;
  const auto by_key = has_one_digit ? std::nullopt : ByKey(launch, *counted);
  if (by_key && (!by_digits || by_key->Runs() <= by_digits->Runs())) {
    if (std::vector<Candidate> found = Explore(search, launch, *by_key); !found.empty()) return found;
  }
  return by_digits ? Explore(search, launch, *by_digits) : std::vector<Candidate>();
}

extern const Transformation kDistribute{.title = "loop distribution",
                                        .step = kSyntaxOf<DistributeStep>,
                                        .offer = OfferDistributions,
                                        .rewrites_nest = true};

}  // namespace kernlift::schedule
