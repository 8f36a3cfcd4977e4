#include "translator/schedule/framework/transformation.h"

#include <set>
#include <utility>

#include "translator/schedule/cost/item_load.h"

namespace kernlift::schedule {

Search::Search(std::shared_ptr<const LaunchAnalysis> launch, Pipeline pipeline) : pipeline_(pipeline) {
  candidates.assign(2, Candidate(std::move(launch)));
  Candidate& open = candidates.back();
  open.is_open = true;
  for (const ir::LoopId loop : open.launch->survey.kernel().loops.all().ids()) open.open_loops.insert(loop);
  for (const Transformation* each : pipeline)
    reasons.push_back(each->offer == nullptr || is_imposed ? "" : each->offer(*this));
  if (!is_imposed) Estimate();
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
  candidates = {std::move(candidate)};
  is_imposed = true;
}

std::vector<Candidate> Search::Explore(std::shared_ptr<const LaunchAnalysis> other) const {
  return Search(std::move(other), pipeline_.first(reasons.size())).candidates;
}

void Search::Estimate() {
  std::set<std::string> names;
  std::erase_if(candidates, [&](const Candidate& each) {
    return (each.condition && !each.condition(each)) || !names.insert(each.Name()).second;
  });
  for (Candidate& each : candidates) {
    Load load = each.load ? *each.load : LoadOfItems(each);
    load.memory_bytes = each.launch->memory_bytes;
    each.estimate = EstimateOf(load, each.launch->target);
  }
}

}  // namespace kernlift::schedule
