#include "translator/schedule/planner.h"

#include <algorithm>
#include <utility>

#include "translator/analysis/duration.h"
#include "translator/analysis/independence.h"
#include "translator/schedule/pipeline.h"
#include "translator/support/format.h"

namespace kernlift::schedule {
namespace {

std::string Describe(const Transformation& transformation, const Candidate& chosen) {
  if (transformation.describe != nullptr) return transformation.describe(chosen);
  std::vector<std::string> texts;
  for (const auto& [step, text] : chosen.rewrites) {
    if (step == transformation.step.name) texts.push_back(text);
  }
  return Join(texts, "; ");
}

std::vector<Note> Refine(Candidate& chosen, std::vector<std::string> reasons) {
  const Search::Pipeline pipeline = ThePipeline();
  if (chosen.reasons) reasons = *chosen.reasons;
  reasons.resize(pipeline.size());
  for (size_t i = 0; i < pipeline.size(); ++i) {
    if (pipeline[i]->refine == nullptr) continue;
    if (std::string reason = pipeline[i]->refine(chosen); !reason.empty()) reasons[i] = std::move(reason);
  }
  std::vector<Note> notes;
  for (size_t i = 0; i < pipeline.size(); ++i) {
    const std::string how = Describe(*pipeline[i], chosen);
    Note note{std::string(pipeline[i]->title), !how.empty(), how.empty() ? reasons[i] : how};
    if (!note.reason.empty()) notes.push_back(std::move(note));
  }
  return notes;
}

// Only a launch that a batch could fuse is worth a closer look.
std::vector<size_t> SharedBuffers(const LaunchAnalysis& launch) {
  const bool looks_closer =
      launch.survey.observes_groups && !launch.survey.uses_atomics && !launch.ranges.CanFault();
  std::vector<size_t> shared;
  for (size_t i = 0; !launch.obstacle.empty() && i < launch.buffers.size(); ++i) {
    if (!looks_closer || analysis::FindOverlap(launch.ranges, static_cast<ir::MemoryId>(i)) != nullptr)
      shared.push_back(i);
  }
  return shared;
}

// Any further memories are outputs of producers, which the host never sees.
void MarkRewritten(const Candidate& candidate, std::vector<BufferUse>& buffers) {
  for (const ir::MemoryId memory : candidate.rewritten) {
    if (Index(memory) < buffers.size()) buffers[Index(memory)].rewrites = true;
  }
  for (const Candidate& producer : candidate.producers) MarkRewritten(producer, buffers);
}

// `launch` is the one that the candidate was sought for, before any rewrite of its loop nest.
LaunchPlan PlanOf(const Candidate& chosen, const LaunchAnalysis& launch) {
  const size_t axes = std::max<size_t>(chosen.layout.entries.size(), chosen.range[1] > 1 ? 2 : 1);
  const bool has_partial_proofs = launch.MayFault() && std::ranges::count(launch.proven, true) > 0;
  LaunchPlan plan{
      .schedule = chosen.schedule.ToString(),
      .traits = {chosen.Name(), chosen.fixed_sizes, has_partial_proofs ? launch.proven : std::vector<bool>()},
      .is_tuned = chosen.is_tuned,
      .dimensions = static_cast<int>(std::min<size_t>(axes, 3)),
      .global = chosen.Global(),
      .local = chosen.group,
      .words = chosen.words,
      .first_group_word = word::FirstGroup(0),
      .buffers = launch.buffers,
      .effort = analysis::EstimateEffort(launch.survey, launch.ranges),
      .seconds = 1e-6 * chosen.estimate.microseconds,
      .cannot_fault = std::ranges::count(launch.ranges.proven, false) == 0,
      .shared_buffers = SharedBuffers(launch),
      .flaws = launch.flaws};
  MarkRewritten(chosen, plan.buffers);
  return plan;
}

// Refines the candidate that has been taken, and those of its producers.
void Conclude(Choice& choice, const LaunchAnalysis& launch, std::vector<std::string> reasons) {
  Candidate& chosen = choice.candidates.at(choice.taken);
  choice.notes = Refine(chosen, std::move(reasons));
  choice.plan = PlanOf(chosen, launch);
  for (const Candidate& producer : chosen.producers) {
    Choice& own = choice.producers.emplace_back(Choice{.candidates = {producer}});
    Conclude(own, *producer.launch, {});
    choice.plan.producers.push_back({own.plan, producer.output_bytes});
  }
}

// As `Conclude`, without the notes.
LaunchPlan Finish(Candidate& chosen, const LaunchAnalysis& launch) {
  for (const Transformation* each : ThePipeline()) {
    if (each->refine != nullptr) each->refine(chosen);
  }
  LaunchPlan plan = PlanOf(chosen, launch);
  for (Candidate& producer : chosen.producers)
    plan.producers.push_back({Finish(producer, *producer.launch), producer.output_bytes});
  return plan;
}

Result<std::shared_ptr<const LaunchAnalysis>> Analyse(const std::shared_ptr<const analysis::Survey>& kernel,
                                                      Request request) {
  if (request.target.LimitsLoops()) request.options = request.options.WithoutAddedLoops();
  if (kernel->observes_groups) {
    const auto local = ObservedGroup(*kernel, request.facts, request.target);
    if (!local) return local.errors();
    request.facts.local = *local;
  }
  return LaunchAnalysis::Of(kernel, std::move(request));
}

}  // namespace

Result<Choice> Choose(const std::shared_ptr<const analysis::Survey>& kernel, Request request,
                      std::optional<size_t> forced) {
  const auto launch = Analyse(kernel, std::move(request));
  if (!launch) return launch.errors();
  Search search(*launch, ThePipeline());
  Choice choice{.launch = *launch, .candidates = std::move(search.candidates)};
  choice.taken = forced ? *forced : Ranking(choice.candidates).front();
  Conclude(choice, **launch, std::move(search.reasons));
  if (search.is_imposed && choice.taken == 0)
    choice.notes.push_back(
        {"other optimisations", false, "they do not combine with " + choice.chosen().Name()});
  return choice;
}

std::optional<LaunchPlan> FindPlan(const std::shared_ptr<const analysis::Survey>& kernel, Request request,
                                   Search::Pipeline pipeline,
                                   const std::function<bool(const LaunchPlan&)>& suits) {
  const auto launch = Analyse(kernel, std::move(request));
  if (!launch) return std::nullopt;
  Search search(*launch, pipeline);
  for (const size_t position : Ranking(search.candidates)) {
    if (LaunchPlan plan = Finish(search.candidates[position], **launch); suits(plan)) return plan;
  }
  return std::nullopt;
}

}  // namespace kernlift::schedule
