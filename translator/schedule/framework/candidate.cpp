#include "translator/schedule/framework/candidate.h"

#include <algorithm>

#include "translator/schedule/base/capabilities.h"
#include "translator/support/format.h"

namespace kernlift::schedule {
namespace {

uint64_t MostSingleItems(const LaunchAnalysis& launch) {
  const Target& target = launch.target;
  uint64_t limit = GroupLimit(launch.facts, target);
  const uint64_t bytes = BytesIn(ir::Space::kPrivate, launch.survey, launch.capacities);
  if (target.architecture.runs_group_as_loop && bytes > 0)
    limit = std::min(limit, target.tuning.groups.stack_bytes / bytes);
  return limit;
}

Sizes GroupForSingleItems(const Sizes& range, const LaunchAnalysis& launch) {
  const Sizes named = SizesOf(launch.facts.local);
  if (launch.survey.observes_groups) return named;
  const Target& target = launch.target;
  const uint64_t limit = MostSingleItems(launch);
  const bool keeps_named = !launch.facts.local_is_derived && !launch.obstacle.empty() &&
                           FitsDevice(named, launch.facts, target) && named[0] * named[1] * named[2] <= limit;
  return keeps_named ? named : FreeGroup(range, limit, target);
}

}  // namespace

Candidate::Candidate(std::shared_ptr<const LaunchAnalysis> analysed) : words(analysed->words) {
  launch = std::move(analysed);
  Rearrange(Layout::OfDimensions(launch->facts));
  is_rearranged = false;
}

void Candidate::Prepend(const std::shared_ptr<const Step>& step) {
  schedule.Prepend(step);
  for (Candidate& producer : producers) producer.Prepend(step);
}

void Candidate::Label(std::string label, ir::LoopId loop) {
  labels_.emplace_back(std::move(label), loop);
  is_tuned = true;
}

void Candidate::Rearrange(Layout order) {
  layout = std::move(order);
  is_rearranged = true;
  range = layout.Range();
  group = GroupForSingleItems(range, *launch);
}

void Candidate::Thin(int32_t every) {
  period = every;
  range[0] = RoundUp(range[0], static_cast<size_t>(every)) / every;
  const bool keeps_named = !launch->facts.local_is_derived && !launch->obstacle.empty();
  group = keeps_named ? Sizes{std::max<size_t>(group[0] / every, 1), group[1], group[2]}
                      : FreeGroup(range, MostSingleItems(*launch), launch->target);
  is_padded = true;
}

void Candidate::Close() {
  is_open = false;
  open_loops.clear();
}

std::string Candidate::Name() const {
  std::vector<std::string> words;
  for (const auto& [label, loop] : labels_) {
    if (std::ranges::count(words, label) == 0) words.push_back(label);
  }
  return words.empty() ? "plain" : Join(words, ", ");
}

void Candidate::CollectLabels(std::set<std::string>& labels) const {
  for (const auto& [label, loop] : labels_) labels.insert(label);
  for (const Candidate& producer : producers) producer.CollectLabels(labels);
}

Sizes Candidate::Global() const {
  return {RoundUp(range[0], group[0]), RoundUp(range[1], group[1]), RoundUp(range[2], group[2])};
}

analysis::VariableId Candidate::InnermostAxis() const {
  const analysis::VariableId own = layout.entries.at(0).variable;
  const std::vector<analysis::VariableId> as_written = InUserOrder(launch->ranges.grid);
  return own != kNo<analysis::VariableId> || as_written.empty() ? own : as_written[0];
}

}  // namespace kernlift::schedule
