#include "translator/schedule/planner.h"

#include <algorithm>
#include <deque>
#include <utility>

#include "translator/analysis/duration.h"
#include "translator/analysis/footprint.h"
#include "translator/schedule/transforms/blend_stores/blend_stores.h"
#include "translator/schedule/candidates.h"
#include "translator/schedule/base/capabilities.h"
#include "translator/schedule/base/flaws.h"
#include "translator/schedule/transforms/check_barriers/check_barriers.h"
#include "translator/schedule/transforms/work_item_loops/work_item_loops.h"
#include "translator/schedule/transforms/no_wrap/no_wrap.h"
#include "translator/schedule/transforms/stream_stores/stream_stores.h"
#include "translator/schedule/transforms/privatise/write.h"
#include "translator/support/format.h"

namespace kernlift::schedule {
namespace {

// Lanes and tiles take longer to build, so they must promise at most this share of a simpler schedule's time.
constexpr double kWorthBuilding = 0.97;

// Turns a schedule for one form of the kernel into a plan.
class Planner {
 public:
  Planner(const analysis::Survey& survey, LaunchFacts facts, const Target& device,
          const Options& options, std::optional<size_t> unnested)
      : facts_(std::move(facts)), launch_(survey, facts_, device, options), notes_(launch_) {
    variant_.proven = launch_.proven;
    variant_.unnested = unnested;
    plan_.buffers = analysis::FindFootprint(survey, launch_.ranges, facts_.buffer_lengths);
    plan_.effort = analysis::EstimateEffort(survey, launch_.ranges);
    plan_.first_group_word = word::FirstGroup(0);
    plan_.words = launch_.words;
    plan_.stops_after_fault = facts_.passes > 1 && launch_.MayFault();
  }

  const LaunchAnalysis& launch() const { return launch_; }
  std::optional<size_t> unnested() const { return variant_.unnested; }

  // What the device lacks. If that is nothing, the other methods may be called.
  Diagnostics Prepare() {
    if (Diagnostics lacks = FindLacks(launch_.survey, launch_.ranges, facts_, launch_.device); !lacks.empty())
      return lacks;
    plan_.flaws = FindFlaws(launch_.survey, launch_.ranges, launch_.device);
    if (!plan_.flaws.empty() && !launch_.options.accepts_flaws) return plan_.flaws;
    auto capacities = ChooseCapacities(launch_.survey, launch_.ranges, launch_.device);
    if (!capacities) return capacities.errors();
    variant_.capacities = std::move(*capacities);
    return {};
  }

  std::vector<Schedule> List(bool may_fix_sizes) {
    return ListSchedules(launch_, variant_.capacities, may_fix_sizes, notes_);
  }

  std::optional<Choice> GatherAtomics() {
    if (!launch_.survey.uses_atomics) return std::nullopt;
    notes_.copies.reason = launch_.options.block ? launch_.obstacle : std::string(kOff);
    if (!launch_.options.block || launch_.survey.observes_groups) return std::nullopt;
    auto found = FindPrivatisation(launch_.survey, launch_.ranges, facts_, launch_.device);
    if (auto* reason = std::get_if<std::string>(&found)) {
      notes_.copies.reason = std::move(*reason);
      return std::nullopt;
    }
    const Privatisation& privatisation = variant_.privatisation.emplace(std::get<Privatisation>(std::move(found)));
    const Layout layout = Layout::OfDimensions(facts_);
    const size_t members = size_t{privatisation.groups} * privatisation.group;
    const size_t cover = RoundUp(static_cast<size_t>(launch_.Items()), members) / privatisation.groups;
    plan_.words[word::Cover(0)] = static_cast<int32_t>(cover);
    Launch(layout, {members, 1, 1}, {privatisation.group, 1, 1});
    variant_.mapping = layout.ToMapping(false);
    plan_.is_tuned = true;
    notes_.copies.Apply(
        Format("each group gathers the updates of {} items before it touches the array", cover));
    return Finish();
  }

  std::optional<Choice> LoopOverMembers() {
    if (!launch_.survey.observes_groups || !launch_.device.is_cpu) return std::nullopt;
    auto found = launch_.options.vectorize ? FindMemberLoops(launch_, variant_.capacities) : std::string(kOff);
    if (auto* reason = std::get_if<std::string>(&found)) {
      notes_.members.reason = std::move(*reason);
      return std::nullopt;
    }
    const uint32_t lanes = variant_.member_loops.emplace(std::get<WorkItemLoops>(found)).lanes;
    const Layout layout = Layout::OfDimensions(facts_);
    Sizes groups = layout.Range();
    for (size_t d = 0; d < 3; ++d) groups.at(d) /= facts_.local.at(d);
    Launch(layout, groups, {1, 1, 1});
    variant_.mapping = layout.ToMapping(false);
    plan_.is_tuned = true;
    notes_.members.Apply("one work item runs all of a group, from each barrier to the next");
    if (lanes > 1) {
      notes_.vectors.Apply(Format("{} neighbours along getLocalId(0) run in the lanes of a vector", lanes));
    }
    return Finish();
  }

  Choice Take(const Schedule& schedule) {
    const Layout& layout = schedule.layout;
    variant_.schedule_name = NameOf(schedule);
    if (schedule.loop) Block(schedule);
    Launch(layout, schedule.range, schedule.group);
    // The guard costs a GPU nothing, so one variant serves every size there.
    const bool is_padded =
        plan_.global != schedule.range || !launch_.device.is_cpu || schedule.loop || schedule.coarsening.lanes > 1 ||
        std::ranges::any_of(layout.entries, [](const Layout::Entry& entry) { return entry.axis.stride > 1; });
    variant_.mapping = layout.ToMapping(is_padded && !launch_.survey.observes_groups);
    variant_.coarsening = schedule.coarsening;
    if (schedule.is_rearranged)
      variant_.axis_values = FindAxisValues(layout, launch_.survey, launch_.ranges, plan_.words);
    if (schedule.refinement) {
      variant_.special = schedule.refinement->special;
      if (const auto& interior = schedule.refinement->interior)
        layout.WriteInterior(interior->box, plan_.words);
    }
    if (!schedule.loop) Alternate();
    if (launch_.device.is_cpu && variant_.mapping.is_padded && RunsItemsAsWritten() &&
        launch_.survey.kernel().loops.all().empty()) {
      variant_.mapping.tests_groups = true;
      plan_.words[word::Cover(0)] = static_cast<int32_t>(schedule.group[0]);
    }
    Stream(schedule);
    variant_.blended = FindBlended(launch_, schedule);
    for (const ir::MemoryId memory : variant_.blended) plan_.buffers.at(Index(memory)).rewrites = true;
    if (launch_.survey.observes_groups && !launch_.device.is_cpu) CheckAtBarriers();
    plan_.is_tuned =
        schedule.kind != Schedule::Kind::kPlain || variant_.mapping.alternates || variant_.has_meetings;
    notes_.Describe(schedule, launch_);
    return Finish();
  }

 private:
  void Block(const Schedule& schedule) {
    plan_.words = schedule.loop->words;
    for (size_t axis = 0; axis < 2; ++axis)
      plan_.words[word::Cover(axis)] = static_cast<int32_t>(schedule.cover.at(axis));
    variant_.tiled.emplace(schedule.loop->tiled).tile = schedule.tile;
    for (const Cell& cell : variant_.tiled->cells) plan_.buffers.at(Index(cell.memory)).rewrites = true;
  }

  void CheckAtBarriers() {
    notes_.meetings.reason = launch_.options.block ? ObstacleToMeetings(launch_) : std::string(kOff);
    variant_.has_meetings = notes_.meetings.reason.empty();
    if (variant_.has_meetings)
      notes_.meetings.Apply("a group learns of a fault at the kernel's own barriers");
  }

  void Stream(const Schedule& schedule) {
    variant_.streamed = FindStreamed(launch_, schedule, plan_.buffers);
    if (variant_.streamed.empty()) return;
    std::vector<std::string> names;
    names.reserve(variant_.streamed.size());
    for (const ir::MemoryId id : variant_.streamed) names.push_back(launch_.survey.module.memories[id].name);
    notes_.streaming.Apply("the stores to " + Join(names, ", ") + " go past the caches");
  }

  void Alternate() {
    if (facts_.passes == 1 || launch_.device.is_cpu || !launch_.options.permute || !launch_.obstacle.empty() ||
        FitsCache(launch_.memory_bytes, launch_.device)) {
      return;
    }
    variant_.mapping.alternates = true;
    plan_.words[word::kLastId] = static_cast<int32_t>(plan_.global.at(plan_.dimensions - 1) - 1);
    notes_.turning.Apply("odd passes run backwards, and start with what the cache still holds");
  }

  void Launch(const Layout& layout, const Sizes& range, const Sizes& group) {
    layout.WriteWords(plan_.words);
    plan_.dimensions = static_cast<int>(std::min<size_t>(layout.entries.size(), 3));
    plan_.local = group;
    for (size_t d = 0; d < 3; ++d) plan_.global.at(d) = RoundUp(range.at(d), group.at(d));
  }

  // Other schedules compute indices early, or for items that do not exist.
  bool RunsItemsAsWritten() const {
    return !variant_.tiled && variant_.special.KeepsCode() && variant_.coarsening.lanes == 1 &&
           (!variant_.member_loops || variant_.member_loops->lanes == 1);
  }

  Choice Finish() {
    if (launch_.options.prove_checks && RunsItemsAsWritten())
      variant_.unwrapped = FindUnwrapped(launch_.survey, launch_.ranges);
    plan_.key = KeyOf(variant_) + (plan_.stops_after_fault ? "+" : "");
    plan_.variant = std::make_shared<const Variant>(variant_);
    return {std::move(plan_), notes_.InOrder()};
  }

  const LaunchFacts facts_;
  const LaunchAnalysis launch_;
  Notes notes_;
  Variant variant_;
  LaunchPlan plan_;
};

// The launch of the kernel with one loop of a nest as a dimension, if that may do the same.
std::optional<LaunchFacts> FactsOf(const Unnested& unnested, const LaunchAnalysis& nested) {
  const analysis::Counter& counter = nested.ranges.counters[unnested.origin.loop];
  const int64_t iterations = counter.trips.value_or(0) + (unnested.origin.tests_last ? 1 : 0);
  if (!nested.options.block || !nested.options.permute || nested.ranges.CanFault() ||
      counter.test != unnested.origin.test || iterations < 2 || iterations > INT32_MAX ||
      nested.facts.global[Unnested::kDimension] > 1) {
    return std::nullopt;
  }
  LaunchFacts facts = nested.facts;
  facts.dimensions = Unnested::kDimension + 1;
  facts.global[Unnested::kDimension] = static_cast<int32_t>(iterations);
  return facts;
}

size_t Cheapest(const std::vector<Offer>& offers) {
  const auto bid = [](const Offer& offer) {
    const Schedule& schedule = offer.schedule;
    return schedule.estimate.microseconds / (schedule.kind < Schedule::Kind::kLanes ? 1 : kWorthBuilding);
  };
  return static_cast<size_t>(std::ranges::min_element(offers, {}, bid) - offers.begin());
}

}  // namespace

Subject::Subject(ir::Module source) : module(std::move(source)), survey(module), unnested(Unnest(survey)) {}

Result<Choice> Choose(const Subject& subject, const LaunchFacts& facts, const Target& device,
                      const Options& options, bool may_fix_sizes, std::optional<size_t> forced) {
  if (device.LimitsLoops() && options != options.WithoutAddedLoops())
    return Choose(subject, facts, device, options.WithoutAddedLoops(), may_fix_sizes, forced);
  LaunchFacts grouped = facts;
  if (subject.survey.observes_groups) {
    const auto local = ObservedGroup(subject.survey, facts, device);
    if (!local) return local.errors();
    grouped.local = *local;
  }
  std::deque<Planner> planners;
  Planner& nested = planners.emplace_back(subject.survey, std::move(grouped), device, options, std::nullopt);
  if (Diagnostics lacks = nested.Prepare(); !lacks.empty()) return lacks;
  if (std::optional<Choice> gathered = nested.GatherAtomics()) return std::move(*gathered);

  std::vector<Offer> offers;
  for (Schedule& schedule : nested.List(may_fix_sizes)) offers.push_back({std::move(schedule)});
  if (std::optional<Choice> looped = nested.LoopOverMembers()) return std::move(*looped);
  for (size_t form = 0; form < subject.unnested.size(); ++form) {
    const std::optional<LaunchFacts> wider = FactsOf(*subject.unnested[form], nested.launch());
    if (!wider) continue;
    Planner& planner = planners.emplace_back(subject.unnested[form]->survey, *wider, device, options, form);
    if (!planner.Prepare().empty()) continue;
    // A tile shows that the new items are independent.
    for (Schedule& schedule : planner.List(false)) {
      if (schedule.loop) offers.push_back({std::move(schedule), form});
    }
  }

  const size_t taken = forced.value_or(Cheapest(offers));
  const auto& [schedule, form] = offers.at(taken);
  Choice choice = std::ranges::find(planners, form, &Planner::unnested)->Take(schedule);
  if (form) {
    choice.notes.push_back(
        {"unnesting", true,
         Format("the iterations of the loop{} are work items of their own, as getGlobalId({})",
                nested.launch().Where(subject.unnested[*form]->origin.test), Unnested::kDimension)});
  }
  choice.offers = std::move(offers);
  choice.taken = taken;
  return choice;
}

}  // namespace kernlift::schedule
