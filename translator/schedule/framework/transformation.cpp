#include "translator/schedule/framework/transformation.h"

#include <algorithm>
#include <numeric>
#include <set>
#include <tuple>
#include <utility>

#include "translator/ir/validator.h"
#include "translator/schedule/cost/item_load.h"

namespace kernlift::schedule {
namespace {

Estimate EstimateOf(const Candidate& candidate) {
  Load load = candidate.load ? *candidate.load : LoadOfItems(candidate);
  load.memory_bytes = candidate.launch->memory_bytes;
  return EstimateOf(load, candidate.launch->target);
}

}  // namespace

std::vector<size_t> Ranking(const std::vector<Candidate>& candidates) {
  std::vector<size_t> positions(candidates.size());
  std::iota(positions.begin(), positions.end(), 0);
  std::ranges::sort(positions, {}, [&](size_t position) {
    return std::tuple(candidates[position].bid, candidates[position].schedule.steps().size(), position);
  });
  return positions;
}

Search::Search(std::shared_ptr<const LaunchAnalysis> launch, Pipeline pipeline)
    : Search(std::move(launch), pipeline, std::make_shared<size_t>()) {}

Search::Search(std::shared_ptr<const LaunchAnalysis> launch, Pipeline pipeline,
               std::shared_ptr<size_t> analyses)
    : pipeline_(pipeline), analyses_(std::move(analyses)) {
  candidates.assign(2, Candidate(std::move(launch)));
  Candidate& open = candidates.back();
  open.is_open = true;
  for (const ir::LoopId loop : open.launch->survey.kernel().loops.all().ids()) open.open_loops.insert(loop);
  const auto rewriting = std::ranges::find(pipeline, true, &Transformation::rewrites_nest);
  for (const Transformation* each : Pipeline(pipeline.begin(), rewriting))
    reasons.push_back(each->offer == nullptr || is_imposed ? "" : each->offer(*this));
  Estimate();
  const bool may_gain = MayGainFromRewriting();
  for (const Transformation* each : Pipeline(rewriting, pipeline.end()))
    reasons.push_back(each->rewrites_nest && may_gain ? each->offer(*this) : "");
}

const Candidate& Search::Open(bool peeled) const {
  const Candidate* found = nullptr;
  for (const Candidate& each : candidates) {
    if (each.is_open && (found == nullptr || (peeled && each.interior))) found = &each;
  }
  KL_INVARIANT(found != nullptr);
  return *found;
}

void Search::Impose(Candidate candidate) {
  plain_microseconds_ = EstimateOf(plain()).microseconds;
  candidates = {std::move(candidate)};
  is_imposed = true;
}

std::shared_ptr<const LaunchAnalysis> Search::Analyse(ir::Module module, Request request) {
  if (++*analyses_ > request.target.tuning.nest.analyses) return nullptr;
  if (ir::ValidatesEachPass()) ir::RequireValid(module, "a rewrite of the loop nest");
  // A plan serves all values of the scalars that the kernel as written does not track. A rewrite may take one
  // out of memory and bring it to a branch or an index, so the analysis must not see its value.
  for (const ir::ScalarId scalar :
       IdRange<ir::ScalarId>(launch().facts.scalars.size() - launch().added_sizes))
    module.scalars[scalar].is_opaque |= !launch().survey.is_scalar_tracked[scalar];
  auto analysed = LaunchAnalysis::Of(analysis::SurveyOf(std::move(module)), std::move(request));
  return analysed ? *analysed : nullptr;
}

std::vector<Candidate> Search::Explore(std::shared_ptr<const LaunchAnalysis> rewritten) const {
  constexpr size_t kKept = 3;
  Search search(std::move(rewritten), pipeline_.first(reasons.size() + 1), analyses_);
  std::vector<Candidate> best;
  const auto own_reasons = std::make_shared<const std::vector<std::string>>(std::move(search.reasons));
  for (const size_t position : Ranking(search.candidates)) {
    if (best.size() == kKept) break;
    Candidate& kept = best.emplace_back(std::move(search.candidates[position]));
    if (!kept.reasons) kept.reasons = own_reasons;
  }
  return best;
}

bool Search::IsLong() const { return TakesLongerThan(launch().target.tuning.nest.fewest_launches_to_cut); }

bool Search::TakesLongerThan(double launches) const {
  const double enough = launches * launch().target.costs.machine.launch_microseconds;
  return std::ranges::all_of(candidates, [&](const Candidate& each) { return each.bid > enough; });
}

bool Search::MayGainFromRewriting() const {
  // Each rewrite is a copy of the kernel, and an analysis of its own.
  constexpr size_t kMostValues = 2000;
  const LaunchAnalysis& own = launch();
  return own.options.block && own.options.permute && !own.survey.kernel().loops.all().empty() &&
         own.survey.kernel().function.values.size() <= kMostValues &&
         TakesLongerThan(own.target.tuning.nest.fewest_launches) && own.ObstacleToCopying().empty();
}

void Search::Estimate() {
  if (is_imposed) {
    candidates[0].bid = plain_microseconds_;
    return;
  }
  std::set<std::string> names;
  std::erase_if(candidates, [&](const Candidate& each) {
    return (each.condition && !each.condition(each)) || !names.insert(each.Name()).second;
  });
  for (Candidate& each : candidates) {
    each.estimate = EstimateOf(each);
    const double share = each.schedule.Has(Level::kEntry) ? each.launch->target.tuning.worth_building : 1;
    each.bid = each.allowance * each.estimate.microseconds / share;
  }
}

}  // namespace kernlift::schedule
