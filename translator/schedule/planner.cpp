#include "translator/schedule/planner.h"

#include <algorithm>
#include <utility>

#include "translator/analysis/duration.h"
#include "translator/schedule/pipeline.h"

namespace kernlift::schedule {
namespace {

// Among equals, the one with the fewest steps.
size_t Cheapest(const std::vector<Candidate>& candidates) {
  const auto bid = [](const Candidate& each) {
    const double share = each.schedule.Has(Level::kEntry) ? each.launch->target.tuning.worth_building : 1;
    return std::pair(each.estimate.microseconds / share, each.schedule.steps().size());
  };
  return static_cast<size_t>(std::ranges::min_element(candidates, {}, bid) - candidates.begin());
}

std::vector<Note> Refine(Candidate& chosen, std::vector<std::string> reasons) {
  const Search::Pipeline pipeline = ThePipeline();
  for (size_t i = 0; i < pipeline.size(); ++i) {
    if (pipeline[i]->refine != nullptr) reasons[i] = pipeline[i]->refine(chosen);
  }
  std::vector<Note> notes;
  for (size_t i = 0; i < pipeline.size(); ++i) {
    const std::string how = pipeline[i]->describe == nullptr ? "" : pipeline[i]->describe(chosen);
    Note note{std::string(pipeline[i]->title), !how.empty(), how.empty() ? reasons[i] : how};
    if (!note.reason.empty()) notes.push_back(std::move(note));
  }
  return notes;
}

LaunchPlan PlanOf(const Candidate& chosen) {
  const LaunchAnalysis& launch = *chosen.launch;
  const bool has_partial_proofs = launch.MayFault() && std::ranges::count(launch.proven, true) > 0;
  LaunchPlan plan{
      .schedule = chosen.schedule.ToString(),
      .traits = {chosen.Name(), chosen.fixed_sizes, has_partial_proofs ? launch.proven : std::vector<bool>()},
      .is_tuned = chosen.is_tuned,
      .dimensions = static_cast<int>(std::min<size_t>(chosen.layout.entries.size(), 3)),
      .global = chosen.Global(),
      .local = chosen.group,
      .words = chosen.words,
      .first_group_word = word::FirstGroup(0),
      .buffers = launch.buffers,
      .effort = analysis::EstimateEffort(launch.survey, launch.ranges),
      .seconds = 1e-6 * chosen.estimate.microseconds,
      .cannot_fault = std::ranges::count(launch.ranges.proven, false) == 0,
      .is_independent = launch.obstacle.empty(),
      .flaws = launch.flaws};
  for (const ir::MemoryId memory : chosen.rewritten) plan.buffers.at(Index(memory)).rewrites = true;
  return plan;
}

}  // namespace

Result<Choice> Choose(const std::shared_ptr<const analysis::Survey>& kernel, Request request,
                      std::optional<size_t> forced) {
  if (request.target.LimitsLoops()) request.options = request.options.WithoutAddedLoops();
  if (kernel->observes_groups) {
    const auto local = ObservedGroup(*kernel, request.facts, request.target);
    if (!local) return local.errors();
    request.facts.local = *local;
  }
  auto launch = LaunchAnalysis::Of(kernel, std::move(request));
  if (!launch) return launch.errors();
  Search search(std::move(*launch), ThePipeline());
  Choice choice{.candidates = std::move(search.candidates)};
  choice.taken = forced.value_or(Cheapest(choice.candidates));
  choice.notes = Refine(choice.candidates.at(choice.taken), std::move(search.reasons));
  if (search.is_imposed)
    choice.notes.push_back(
        {"other optimisations", false, "they do not combine with " + choice.chosen().Name()});
  choice.plan = PlanOf(choice.chosen());
  return choice;
}

}  // namespace kernlift::schedule
