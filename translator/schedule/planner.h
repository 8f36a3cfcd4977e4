#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "translator/schedule/framework/transformation.h"

/// Chooses the schedule for one launch, by running the pipeline of transformations over it.
namespace kernlift::schedule {

/// What became of one transformation, and why.
struct Note {
  std::string name;
  bool is_applied = false;
  std::string reason;
};

struct Choice {
  const Candidate& chosen() const { return candidates.at(taken); }

  LaunchPlan plan;
  std::shared_ptr<const LaunchAnalysis> launch;  ///< Of the kernel as it was written. Null for a producer.
  std::vector<Note> notes;
  std::vector<Candidate> candidates;
  size_t taken = 0;
  std::vector<Choice> producers;  ///< One for each of the plan's.
};

/// Takes the candidate with the lowest estimate, or says what the device lacks. Tests and measurements can
/// have the candidate `forced` taken instead.
Result<Choice> Choose(const std::shared_ptr<const analysis::Survey>& kernel, Request request,
                      std::optional<size_t> forced = std::nullopt);

/// The cheapest plan that some of the transformations give and that `suits`, if there is one. Nothing is
/// worked out for `explain`.
std::optional<LaunchPlan> FindPlan(const std::shared_ptr<const analysis::Survey>& kernel, Request request,
                                   Search::Pipeline pipeline,
                                   const std::function<bool(const LaunchPlan&)>& suits);

}  // namespace kernlift::schedule
