#include "translator/schedule/base/launch_analysis.h"

#include <algorithm>
#include <map>

#include "translator/analysis/footprint.h"
#include "translator/analysis/independence.h"
#include "translator/schedule/base/capabilities.h"
#include "translator/schedule/base/flaws.h"
#include "translator/schedule/base/layout.h"
#include "translator/support/format.h"

namespace kernlift::schedule {
namespace {

std::vector<int32_t> CommonWords(const LaunchFacts& facts, size_t added_sizes) {
  std::vector<int32_t> words(word::Length(0));
  for (size_t d = 0; d < 3; ++d) {
    words[word::GlobalSize(d)] = facts.global.at(d);
    words[word::LocalSize(d)] = facts.local.at(d);
    words[word::GroupCount(d)] = facts.global.at(d) / facts.local.at(d);
  }
  for (const int64_t length : facts.buffer_lengths) {
    words.push_back(static_cast<int32_t>(std::min<int64_t>(length, INT32_MAX)));
  }
  for (size_t i = facts.scalars.size() - added_sizes; i < facts.scalars.size(); ++i)
    words.push_back(static_cast<int32_t>(facts.scalars[i]));
  return words;
}

}  // namespace

Result<std::shared_ptr<const LaunchAnalysis>> LaunchAnalysis::Of(
    std::shared_ptr<const analysis::Survey> kernel, Request request) {
  const auto launch = std::make_shared<LaunchAnalysis>(std::move(kernel), std::move(request));
  if (Diagnostics lacks = FindLacks(launch->survey, launch->ranges, launch->facts, launch->target);
      !lacks.empty())
    return lacks;
  launch->flaws = FindFlaws(launch->survey, launch->ranges, launch->target);
  if (!launch->flaws.empty() && !launch->options.accepts_flaws) return launch->flaws;
  auto capacities = ChooseCapacities(launch->survey, launch->ranges, launch->target);
  if (!capacities) return capacities.errors();
  launch->capacities = std::move(*capacities);
  return std::shared_ptr<const LaunchAnalysis>(launch);
}

LaunchAnalysis::LaunchAnalysis(std::shared_ptr<const analysis::Survey> kernel, Request request)
    : Request(std::move(request)),
      survey_owner(std::move(kernel)),
      survey(*survey_owner),
      ranges(analysis::FindRanges(survey, facts)),
      proven(options.prove_checks ? ranges.proven : std::vector<bool>(ranges.proven.size())),
      words(CommonWords(facts, added_sizes)),
      obstacle(FindObstacle()),
      memory_bytes(CountBytes()),
      buffers(analysis::FindFootprint(survey, ranges, facts.buffer_lengths)) {}

bool LaunchAnalysis::MayFault() const { return std::ranges::count(proven, false) > 0; }

double LaunchAnalysis::CountBytes() const {
  std::map<std::pair<ir::MemoryId, bool>, analysis::Wide> widest;
  for (const analysis::Access& access : ranges.accesses) {
    // What other passes reach does not count.
    analysis::Wide width = access.span.high - access.span.low + 1;
    for (const analysis::Term& pass : ranges.grid.IdOf(analysis::Axis::kPass).terms) {
      width -= analysis::Magnitude(access.index.CoefficientOf(pass.variable)) *
               (ranges.grid.axes()[Index(pass.variable)].extent - 1);
    }
    analysis::Wide& most = widest[{access.memory(), access.writes()}];
    most = std::max(most, std::min<analysis::Wide>(width, facts.buffer_lengths.at(Index(access.memory()))));
  }
  double bytes = 0;
  for (const auto& [use, width] : widest)
    bytes += static_cast<double>(width * SizeOf(survey.module.memories[use.first].element));
  return bytes;
}

std::string LaunchAnalysis::FindObstacle() const {
  if (survey.observes_groups) return "the kernel depends on its work groups" + Where(*survey.observes_groups);
  if (survey.uses_atomics) return "work items communicate through an atomic" + Where(*survey.uses_atomics);
  if (const analysis::Access* write = analysis::FindOverlap(ranges)) {
    return Format("the element of {} written{} may be one that another work item uses",
                  survey.module.memories[write->memory()].name, Where(write->instruction->location));
  }
  return Items() > INT32_MAX ? "the range has more than 2^31 work items" : "";
}

std::string LaunchAnalysis::ObstacleToCopying() const {
  if (survey.call_order.size() > 1) return "the kernel is too large to become one function";
  if (!survey.kernel().cfg.IsReducible()) return "the kernel has a loop with several entries";
  // Part of a launch that was worth rewriting may have few operations, and yet take long over them.
  if (added_sizes > 0) return "";
  return Work(survey, ranges) * Items() < target.tuning.worth_tuning ? "the launch is too small to gain" : "";
}

std::string LaunchAnalysis::ObstacleToSpecialising() const {
  // Each specialised copy is an analysis of its own.
  constexpr size_t kMostValues = 2000;
  if (survey.uses_atomics || survey.observes_groups) return obstacle;
  if (std::string found = ObstacleToCopying(); !found.empty()) return found;
  return survey.kernel().function.values.size() > kMostValues ? "the kernel is too large" : "";
}

std::string LaunchAnalysis::Where(ir::LocationId location) const {
  const std::vector<Frame> path = ir::PathOf(survey.module, location);
  return path.empty() ? "" : " at " + ToString(path.front());
}

std::string LaunchAnalysis::Where(ir::BlockId block) const {
  return Where(survey.kernel().function.blocks[block].terminator.location);
}

}  // namespace kernlift::schedule
