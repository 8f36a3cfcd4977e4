#include "translator/schedule/shortlist.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "translator/schedule/pipeline.h"

namespace kernlift::schedule {
namespace {

// Within a class of sizes, the work may grow by this much.
constexpr double kMostGrowth = 2.5;

bool HasStep(const Candidate& candidate, std::string_view name) {
  return std::ranges::any_of(candidate.schedule.steps(),
                             [&](const auto& step) { return step->name() == name; }) ||
         std::ranges::any_of(candidate.producers, [&](const Candidate& each) { return HasStep(each, name); });
}

}  // namespace

Shortlist::SizeClass Shortlist::SizeClassOf(const analysis::Survey& kernel, const LaunchFacts& facts) {
  SizeClass bits;
  bits.reserve(facts.global.size() + facts.buffer_lengths.size() + facts.scalars.size());
  analysis::ForEachPlannedNumber(
      kernel, facts, [&](auto size) { bits.push_back(std::bit_width(static_cast<uint64_t>(size))); });
  return bits;
}

Shortlist::Shortlist(const Choice& choice, const Shortlist* earlier)
    : may_fix_sizes_(choice.launch->may_fix_sizes),
      proves_checks_(choice.launch->options.prove_checks),
      seconds_(choice.plan.seconds),
      shortfall_(choice.plan.shortfall) {
  for (const Transformation* each : ThePipeline()) {
    if (each->is_always_offered || HasStep(choice.chosen(), each->step.name) ||
        (earlier != nullptr && std::ranges::count(earlier->pipeline_, each) > 0))
      pipeline_.push_back(each);
  }
  std::set<std::string> labels = earlier != nullptr ? *earlier->labels_ : std::set<std::string>();
  choice.chosen().CollectLabels(labels);
  labels_ = std::make_shared<const std::set<std::string>>(std::move(labels));
}

std::optional<LaunchPlan> Shortlist::Plan(const std::shared_ptr<const analysis::Survey>& kernel,
                                          Request request,
                                          const std::function<bool(const LaunchPlan&)>& is_built) const {
  request.may_fix_sizes &= may_fix_sizes_;
  request.options.prove_checks &= proves_checks_;
  request.shortlisted = labels_;
  std::optional<LaunchPlan> plan = FindPlan(kernel, std::move(request), pipeline_, is_built);
  if (!plan || plan->seconds > kMostGrowth * seconds_) return std::nullopt;
  plan->shortfall = shortfall_;
  plan->is_hasty = true;
  return plan;
}

}  // namespace kernlift::schedule
