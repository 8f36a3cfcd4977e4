#include "translator/schedule/planner.h"

#include <algorithm>
#include <utility>

#include "translator/analysis/footprint.h"
#include "translator/analysis/independence.h"
#include "translator/schedule/bundles.h"
#include "translator/schedule/capabilities.h"
#include "translator/schedule/run_ahead.h"
#include "translator/schedule/specialise.h"
#include "translator/schedule/tally.h"
#include "translator/schedule/tiles.h"
#include "translator/schedule/vectors.h"
#include "translator/support/format.h"

namespace kernlift::schedule {
namespace {

// A CPU driver keeps the private arrays of a whole group on one thread's stack.
constexpr uint64_t kGroupStackBytes = 1 << 20;

// Fewer instructions than this are over before a larger kernel would have paid for its build.
constexpr double kWorthTuning = 1 << 16;
// Each look at the interior is an analysis of its own.
constexpr size_t kMaxSpecialisedValues = 2000;

constexpr std::string_view kOff = "it is switched off";
constexpr std::string_view kSuperseded = "the kernel is blocked, or its atomics are gathered";

size_t RoundUp(size_t value, size_t step) { return (value + step - 1) / step * step; }

std::string Where(const ir::Module& module, ir::LocationId location) {
  const std::vector<Frame> path = ir::PathOf(module, location);
  return path.empty() ? "" : " at " + ToString(path.front());
}

std::string NameOf(const analysis::Axis& axis, const analysis::Grid& grid) {
  std::string name = Format("getGlobalId({})", axis.dimension);
  if (axis.stride > 1) name += Format(" / {}", axis.stride);
  if (axis.stride * axis.extent < grid.SizeOf(axis.dimension)) name += Format(" % {}", axis.extent);
  return name;
}

class Planner {
 public:
  Planner(const analysis::Survey& survey, const LaunchFacts& facts, const DeviceLimits& device,
          const Options& options, bool may_fix_sizes)
      : survey_(survey),
        facts_(facts),
        device_(device),
        options_(options),
        may_fix_sizes_(may_fix_sizes),
        ranges_(analysis::FindRanges(survey, facts)) {}

  const analysis::Ranges& ranges() const { return ranges_; }

  Result<Choice> Run(std::optional<size_t> unnested) {
    if (Diagnostics lacks = FindLacks(survey_, ranges_, facts_, device_); !lacks.empty()) return lacks;
    auto capacities = ChooseCapacities(survey_, ranges_, device_);
    if (!capacities) return capacities.errors();
    variant_.capacities = std::move(*capacities);
    variant_.unnested = unnested;
    plan_.buffers = analysis::FindFootprint(ranges_, facts_.buffer_lengths);
    WriteCommonWords();
    RemoveChecks();
    obstacle_ = FindObstacle();
    if (!obstacle_.empty() || !options_.permute) permutation_.reason = options_.permute ? obstacle_ : kOff;
    if (!Block() && !GatherAtomics()) {
      Specialise();
      if (!(device_.is_cpu ? Vectorize() : BundleItems())) Spread(Permute());
      NoteSpecialisation();
    }
    plan_.stops_after_fault = facts_.passes > 1 && MayFault();
    plan_.key = KeyOf(variant_) + (plan_.stops_after_fault ? "+" : "");
    plan_.variant = std::make_shared<const Variant>(std::move(variant_));
    return Choice{
        std::move(plan_),
        {proof_, permutation_, blocking_, vectors_, interior_note_, unrolling_, run_ahead_, tallies_}};
  }

 private:
  void WriteCommonWords() {
    std::vector<int32_t>& words = plan_.words;
    words.resize(word::Length(0));
    for (size_t d = 0; d < 3; ++d) {
      words[word::GlobalSize(d)] = facts_.global.at(d);
      words[word::LocalSize(d)] = facts_.local.at(d);
      words[word::GroupCount(d)] = facts_.global.at(d) / facts_.local.at(d);
    }
    for (const int64_t length : facts_.buffer_lengths) {
      words.push_back(static_cast<int32_t>(std::min<int64_t>(length, INT32_MAX)));
    }
  }

  void RemoveChecks() {
    variant_.proven = options_.prove_checks ? ranges_.proven : std::vector<bool>(ranges_.proven.size());
    const auto removed = std::count(variant_.proven.begin(), variant_.proven.end(), true);
    proof_.is_applied = removed > 0;
    proof_.reason = options_.prove_checks
                        ? Format("{} of {} checks cannot fail in this launch", removed, ranges_.proven.size())
                        : kOff;
    if (ranges_.proven.empty()) proof_.reason = "the kernel has no checks";
  }

  std::string Where(ir::LocationId location) const { return schedule::Where(survey_.module, location); }

  // Why the user's items must stay as they are; empty if they may be rearranged.
  std::string FindObstacle() const {
    if (survey_.observes_groups)
      return "the kernel depends on its work groups" + Where(*survey_.observes_groups);
    if (survey_.uses_atomics)
      return "work items communicate through an atomic" + Where(*survey_.uses_atomics);
    if (const analysis::Access* write = analysis::FindOverlap(ranges_)) {
      return Format("the element of {} written{} may be one that another work item uses",
                    survey_.module.memories[write->memory()].name, Where(write->instruction->location));
    }
    return Items() > INT32_MAX ? "the range has more than 2^31 work items" : "";
  }

  // Why the kernel's code must stay as it is; empty if it may be rewritten.
  std::string ObstacleToRewriting() const {
    if (survey_.observes_groups) return obstacle_;
    if (survey_.call_order.size() > 1) return "the kernel is too large to become one function";
    if (!survey_.kernel().cfg.IsReducible()) return "the kernel has a loop with several entries";
    return Work(survey_, ranges_) * Items() < kWorthTuning ? "the launch is too small to gain" : "";
  }

  // Why one work item cannot do the work of several; empty if it can.
  std::string ObstacleToMerging() const { return obstacle_.empty() ? ObstacleToRewriting() : obstacle_; }

  bool MayFault() const { return std::ranges::count(variant_.proven, false) > 0; }

  // Of the items that run the specialised code.
  const analysis::Ranges& SpecialRanges() const { return interior_ ? interior_->ranges : ranges_; }

  double Items() const { return 1.0 * facts_.global[0] * facts_.global[1] * facts_.global[2]; }

  bool IsPermuted(const Layout& layout) const {
    const Layout as_written = Layout::OfAxes({}, ranges_.grid);
    const analysis::Axis& first = layout.entries.at(0).axis;
    return !as_written.entries.empty() &&
           (first.dimension != as_written.entries[0].axis.dimension || first.stride != 1);
  }

  // Takes a layout that was chosen for speed.
  void Adopt(const Layout& layout) {
    plan_.is_tuned = true;
    variant_.mapping = layout.ToMapping(true);
    variant_.axis_values = FindAxisValues(layout, survey_, ranges_, plan_.words);
    permutation_.is_applied = IsPermuted(layout);
    if (permutation_.is_applied) {
      permutation_.reason = Format("neighbours run along {}, which keeps their accesses together",
                                   NameOf(layout.entries[0].axis, ranges_.grid));
    }
  }

  bool Block() {
    blocking_.reason = options_.block ? ObstacleToMerging() : kOff;
    if (!blocking_.reason.empty()) return false;
    auto found =
        FindBlocking(survey_, ranges_, variant_.proven, plan_.words, device_.is_cpu, options_.permute);
    if (const auto* reason = std::get_if<std::string>(&found)) return Skip(blocking_, *reason);
    auto& candidate = std::get<Candidate>(found);
    if (device_.is_cpu && !options_.vectorize)
      return Skip(blocking_, "it needs vectors, which are switched off");
    if (!device_.is_cpu && !device_.has_dedicated_local_memory) {
      return Skip(blocking_, "the device's local memory is no faster than its global memory");
    }
    const std::optional<Tile> tile = device_.is_cpu ? ChoosePrivateTile(candidate.demand, device_)
                                                    : ChooseSharedTile(candidate.demand, facts_, device_);
    if (!tile) return Skip(blocking_, "the loop's values do not fit the device's registers and groups");
    const auto cover = tile->is_shared ? tile->cover : ChooseCover(*tile, candidate.demand, device_);
    plan_.words = std::move(candidate.words);
    Sizes range = candidate.layout.Range();
    for (size_t axis = 0; axis < 2; ++axis) {
      plan_.words[word::Cover(axis)] = static_cast<int32_t>(cover.at(axis));
      range.at(axis) = RoundUp(range.at(axis), cover.at(axis)) / cover.at(axis) * tile->group.at(axis);
    }
    Adopt(candidate.layout);
    Launch(candidate.layout, range, {tile->group[0], tile->group[1], 1});
    candidate.blocking.tile = *tile;
    blocking_.is_applied = true;
    blocking_.reason = Format(
        "{} x {} items share the operands of the loop{} through {} memory, {} iterations at a time", cover[0],
        cover[1], Where(candidate.location), tile->is_shared ? "local" : "private", tile->depth);
    if (device_.is_cpu) NoteVectors(tile->registers[0], candidate.layout);
    variant_.blocking = std::move(candidate.blocking);
    return true;
  }

  // Whether the note's optimisation may be tried. If so, its reason is the one for finding nothing.
  static bool Allows(Note& note, bool is_on, const std::string& obstacle, const char* otherwise) {
    note.reason = !is_on ? std::string(kOff) : obstacle.empty() ? otherwise : obstacle;
    return is_on && obstacle.empty();
  }

  void Specialise() {
    std::string obstacle = survey_.uses_atomics ? obstacle_ : ObstacleToRewriting();
    if (obstacle.empty() && survey_.kernel().function.values.size() > kMaxSpecialisedValues) {
      obstacle = "the kernel is too large";
    }
    if (Allows(interior_note_, options_.prove_checks, obstacle_.empty() ? obstacle : obstacle_,
               "the middle of the range is no simpler than its borders")) {
      interior_ = analysis::FindInterior(survey_, facts_, ranges_);
    }
    Allows(run_ahead_, options_.block, device_.is_cpu ? "a CPU predicts its way past a check" : obstacle,
           "no loop waits for memory behind a check");
    may_rewrite_loops_ = options_.block && obstacle.empty();
    if (obstacle.empty() && !may_fix_sizes_)
      obstacle = "the kernel is launched with too many different sizes";
    Allows(unrolling_, options_.block, obstacle, "no loop is short, and as long for every work item");
    ChooseSpecialisation();
  }

  void ChooseSpecialisation() {
    Specialisation& special = variant_.special = {};
    if (interior_) special.shortcuts = interior_->shortcuts;
    if (!may_rewrite_loops_) return;
    if (!device_.is_cpu) special.run_ahead = FindRunAhead(survey_, SpecialRanges(), variant_.proven);
    if (may_fix_sizes_) FindUnrolling(survey_, SpecialRanges(), facts_, device_.is_cpu, MayFault(), special);
    if (device_.is_cpu) return;
    special.hinted =
        FindStarvedLoops(survey_, SpecialRanges(), variant_.proven, Items() / device_.compute_units);
    std::erase_if(special.hinted, [&](const RunAhead& loop) {
      return std::ranges::count(special.unrolled, loop.header, &Unrolled::header) > 0;
    });
  }

  void DropInterior(const char* reason) {
    if (!interior_) return;
    interior_.reset();
    interior_note_.reason = reason;
    ChooseSpecialisation();
  }

  std::string WhereLoop(ir::BlockId block) const {
    return Where(survey_.kernel().function.blocks[block].terminator.location);
  }

  void NoteSpecialisation() {
    const Specialisation& special = variant_.special;
    plan_.is_tuned = plan_.is_tuned || !special.empty();
    if (interior_) {
      interior_note_ = {interior_note_.name, true,
                        Format("items away from the borders skip {} of the kernel's conditions and clamps",
                               special.shortcuts.size())};
    }
    std::vector<std::string> loops;
    loops.reserve(special.unrolled.size() + special.hinted.size());
    for (const Unrolled& loop : special.unrolled) {
      loops.push_back(Format("all {} iterations of the loop{}", loop.trips, WhereLoop(loop.test)));
    }
    for (const RunAhead& loop : special.hinted) {
      loops.push_back(
          Format("{} iterations at a time of the loop{}", loop.iterations, WhereLoop(loop.header)));
    }
    if (!loops.empty()) unrolling_ = {unrolling_.name, true, Join(std::exchange(loops, {}), "; ")};
    for (const RunAhead& loop : special.run_ahead) {
      loops.push_back(Format("{} iterations of the loop{} load before their checks are decided",
                             loop.iterations, WhereLoop(loop.header)));
    }
    if (!loops.empty()) run_ahead_ = {run_ahead_.name, true, Join(loops, "; ")};
  }

  bool MayUseLanes() {
    vectors_.reason = options_.vectorize ? ObstacleToMerging() : kOff;
    if (vectors_.reason.empty()) vectors_.reason = ObstacleToLanes(survey_, variant_.proven);
    return vectors_.reason.empty();
  }

  // The device's range for bundles of the layout's items.
  Sizes TakeBundles(const Layout& layout, const Bundle& bundle) {
    if (!layout.HasGridAxes()) DropInterior("the rows are too short");
    Adopt(layout);
    variant_.bundle = bundle;
    Sizes range = layout.Range();
    range.at(bundle.axis) =
        RoundUp(range.at(bundle.axis), size_t{bundle.lanes} * bundle.stride) / bundle.lanes;
    return range;
  }

  bool Vectorize() {
    if (!MayUseLanes()) return false;
    const uint32_t lanes = ChooseLanes(survey_.uses_doubles || survey_.uses_longs ? 2 : 1, device_);
    const auto found = FindVectorLayout(survey_, SpecialRanges(), facts_, lanes, options_.permute);
    if (const auto* reason = std::get_if<std::string>(&found)) return Skip(vectors_, *reason);
    const auto& layout = std::get<Layout>(found);
    const Sizes range = TakeBundles(layout, {lanes});
    variant_.bundle.covers_border = interior_ && PaysInLanes(layout.entries[0].variable, survey_, ranges_);
    // A group's work items run one after another: down a column, they use up the cache lines of a transposed
    // access.
    const Sizes span =
        IsTransposed(layout, SpecialRanges()) ? Sizes{1, range[1], range[0] * range[2]} : range;
    Sizes group = FreeGroup(span, GroupLimit(facts_, device_), device_);
    if (span != range) group[2] = 1;
    Launch(layout, range, group);
    NoteVectors(lanes, layout);
    return true;
  }

  bool BundleItems() {
    if (!MayUseLanes()) return false;
    const auto found =
        FindBundling(survey_, SpecialRanges(), variant_.special, facts_, device_, options_.permute);
    if (const auto* reason = std::get_if<std::string>(&found)) return Skip(vectors_, *reason);
    const auto& [layout, bundle, group] = std::get<Bundling>(found);
    Launch(layout, TakeBundles(layout, bundle), group);
    vectors_.is_applied = true;
    vectors_.reason = Format("each work item runs {} items along {} in step, and reads once what they share",
                             bundle.lanes, NameOf(layout.entries[bundle.axis].axis, ranges_.grid));
    return true;
  }

  bool GatherAtomics() {
    if (!survey_.uses_atomics) return false;
    if (!options_.block || survey_.observes_groups)
      return Skip(tallies_, options_.block ? obstacle_ : std::string(kOff));
    auto found = FindTallying(survey_, ranges_, facts_, device_);
    if (const auto* reason = std::get_if<std::string>(&found)) return Skip(tallies_, *reason);
    const Tallying& tallying = variant_.tallying.emplace(std::get<Tallying>(std::move(found)));
    const Layout layout = Layout::OfDimensions(facts_);
    const size_t members = size_t{tallying.groups} * tallying.group;
    const size_t cover = RoundUp(static_cast<size_t>(Items()), members) / tallying.groups;
    plan_.words[word::Cover(0)] = static_cast<int32_t>(cover);
    Launch(layout, {members, 1, 1}, {tallying.group, 1, 1});
    variant_.mapping = layout.ToMapping(false);
    plan_.is_tuned = tallies_.is_applied = true;
    tallies_.reason = Format("each group gathers the updates of {} items before it touches the array", cover);
    return true;
  }

  void NoteVectors(uint32_t lanes, const Layout& layout) {
    vectors_.is_applied = true;
    vectors_.reason = Format("{} neighbours along {} run in the lanes of a vector", lanes,
                             NameOf(layout.entries[0].axis, ranges_.grid));
  }

  static bool Skip(Note& note, std::string reason) {
    note.reason = std::move(reason);
    return false;
  }

  Layout Permute() {
    if (!obstacle_.empty()) return Layout::OfDimensions(facts_);
    Layout best = Layout::OfAxes(
        options_.permute ? ByLocality(survey_, SpecialRanges()) : InUserOrder(ranges_.grid), ranges_.grid);
    // Without lanes, only the loops of a stencil repay a second copy of the kernel.
    if (variant_.special.unrolled.empty() || best.entries.empty() ||
        RunsOn(best.entries[0].axis, kShortRow)) {
      DropInterior("it gains only in vectors or in unrolled loops, over long rows");
    }
    if (best.entries.empty() || !(interior_ || IsPermuted(best))) return Layout::OfDimensions(facts_);
    Adopt(best);
    return best;
  }

  Sizes ChooseGroup(const Sizes& range) const {
    const Sizes named{static_cast<size_t>(facts_.local[0]), static_cast<size_t>(facts_.local[1]),
                      static_cast<size_t>(facts_.local[2])};
    if (survey_.observes_groups) return named;
    uint64_t limit = GroupLimit(facts_, device_);
    if (const uint64_t bytes = BytesIn(ir::Space::kPrivate, survey_, variant_.capacities);
        device_.is_cpu && bytes > 0) {
      limit = std::min(limit, kGroupStackBytes / bytes);
    }
    const bool keeps_named = !facts_.local_is_derived && !obstacle_.empty() &&
                             FitsDevice(named, facts_, device_) && named[0] * named[1] * named[2] <= limit;
    return keeps_named ? named : FreeGroup(range, limit, device_);
  }

  // One work item for each of the user's.
  void Spread(const Layout& layout) {
    const Sizes range = layout.Range();
    Launch(layout, range, ChooseGroup(range));
    // The guard costs a GPU nothing, so one variant serves every size there.
    const bool is_padded = plan_.global != range || !device_.is_cpu ||
                           std::any_of(layout.entries.begin(), layout.entries.end(),
                                       [](const Layout::Entry& entry) { return entry.axis.stride > 1; });
    variant_.mapping = layout.ToMapping(is_padded && !survey_.observes_groups);
  }

  void Launch(const Layout& layout, const Sizes& range, const Sizes& group) {
    layout.WriteWords(plan_.words);
    if (interior_) layout.WriteInterior(interior_->box, plan_.words);
    plan_.dimensions = static_cast<int>(std::min<size_t>(layout.entries.size(), 3));
    plan_.local = group;
    for (size_t d = 0; d < 3; ++d) plan_.global.at(d) = RoundUp(range.at(d), group.at(d));
  }

  const analysis::Survey& survey_;
  const LaunchFacts& facts_;
  const DeviceLimits& device_;
  const Options& options_;
  bool may_fix_sizes_;
  analysis::Ranges ranges_;
  std::optional<analysis::Interior> interior_;
  std::string obstacle_;
  bool may_rewrite_loops_ = false;
  Variant variant_;
  LaunchPlan plan_;
  Note proof_{"range proof"};
  Note permutation_{"permutation", false,
                    "no other order of the dimensions brings neighbours' accesses closer"};
  Note blocking_{"blocking"};
  Note vectors_{"vectors", false, std::string(kSuperseded)};
  Note interior_note_{"interior", false, std::string(kSuperseded)};
  Note unrolling_{"unrolling", false, std::string(kSuperseded)};
  Note run_ahead_{"running ahead", false, std::string(kSuperseded)};
  Note tallies_{"gathered atomics", false, "the kernel has no atomics"};
};

// The choice for the kernel with one loop of a nest as a dimension, if that lets the other be blocked.
std::optional<Choice> ChooseUnnested(const Subject& subject, size_t form, const analysis::Ranges& ranges,
                                     LaunchFacts facts, const DeviceLimits& device, const Options& options) {
  const Unnested& unnested = *subject.unnested[form];
  const analysis::Counter& counter = ranges.counters[unnested.origin.loop];
  const int64_t iterations = counter.trips.value_or(0) + (unnested.origin.tests_last ? 1 : 0);
  if (!options.block || !options.permute || ranges.CanFault() || counter.test != unnested.origin.test ||
      iterations < 2 || iterations > INT32_MAX || facts.global[Unnested::kDimension] > 1) {
    return std::nullopt;
  }
  facts.dimensions = Unnested::kDimension + 1;
  facts.global[Unnested::kDimension] = static_cast<int32_t>(iterations);
  Result<Choice> choice = Planner(unnested.survey, facts, device, options, false).Run(form);
  if (!choice || !choice->plan.variant->blocking) return std::nullopt;
  const ir::LocationId location = subject.survey.kernel().function.blocks[counter.test].terminator.location;
  choice->notes.push_back(
      {"unnesting", true,
       Format("the iterations of the loop{} are work items of their own, as getGlobalId({})",
              Where(subject.module, location), Unnested::kDimension)});
  return std::move(*choice);
}

}  // namespace

Subject::Subject(ir::Module source) : module(std::move(source)), survey(module), unnested(Unnest(survey)) {}

Result<Choice> Choose(const Subject& subject, const LaunchFacts& facts, const DeviceLimits& device,
                      const Options& options, bool may_fix_sizes) {
  LaunchFacts grouped = facts;
  if (subject.survey.observes_groups) {
    const auto local = ObservedGroup(subject.survey, facts, device);
    if (!local) return local.errors();
    grouped.local = *local;
  }
  Planner planner(subject.survey, grouped, device, options, may_fix_sizes);
  Result<Choice> choice = planner.Run(std::nullopt);
  for (size_t form = 0; choice && form < subject.unnested.size(); ++form) {
    if (auto better = ChooseUnnested(subject, form, planner.ranges(), facts, device, options))
      return std::move(*better);
  }
  return choice;
}

}  // namespace kernlift::schedule
