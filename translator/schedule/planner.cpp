#include "translator/schedule/planner.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "translator/analysis/footprint.h"
#include "translator/analysis/independence.h"
#include "translator/schedule/capabilities.h"
#include "translator/schedule/layout.h"
#include "translator/support/format.h"

namespace kernlift::schedule {
namespace {

using analysis::VariableId;

// A CPU driver keeps the private arrays of a whole group on one thread's stack.
constexpr uint64_t kGroupStackBytes = 1 << 20;

size_t RoundUp(size_t value, size_t step) { return (value + step - 1) / step * step; }

std::string NameOf(const analysis::Axis& axis, const analysis::Grid& grid) {
  std::string name = Format("getGlobalId({})", axis.dimension);
  if (axis.stride > 1) name += Format(" / {}", axis.stride);
  if (axis.stride * axis.extent < grid.SizeOf(axis.dimension)) name += Format(" % {}", axis.extent);
  return name;
}

class Planner {
 public:
  Planner(const analysis::Survey& survey, const LaunchFacts& facts, const DeviceLimits& device,
          const Options& options)
      : survey_(survey),
        facts_(facts),
        device_(device),
        options_(options),
        ranges_(analysis::FindRanges(survey, facts)) {}

  Result<Choice> Run() {
    if (Diagnostics lacks = FindLacks(survey_, ranges_, facts_, device_); !lacks.empty()) return lacks;
    auto capacities = ChooseCapacities(survey_, ranges_, device_);
    if (!capacities) return capacities.errors();
    variant_.capacities = std::move(*capacities);
    plan_.buffers = analysis::FindFootprint(ranges_, facts_.buffer_lengths);
    WriteCommonWords();
    RemoveChecks();
    obstacle_ = FindObstacle();
    Spread(Permute());
    plan_.key = KeyOf(variant_);
    plan_.variant = std::make_shared<const Variant>(std::move(variant_));
    return Choice{std::move(plan_), std::move(notes_)};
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
    notes_.push_back({"range proof", removed > 0,
                      options_.prove_checks ? Format("{} of {} checks cannot fail in this launch", removed,
                                                     ranges_.proven.size())
                                            : "it is switched off"});
  }

  std::string Where(ir::LocationId location) const {
    const std::vector<Frame> path = ir::PathOf(survey_.module, location);
    return path.empty() ? "" : " at " + ToString(path.front());
  }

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
    const double items = 1.0 * facts_.global[0] * facts_.global[1] * facts_.global[2];
    return items > INT32_MAX ? "the range has more than 2^31 work items" : "";
  }

  Layout Permute() {
    std::vector<int> dimensions(facts_.dimensions);
    std::iota(dimensions.begin(), dimensions.end(), 0);
    Layout as_written = Layout::OfDimensions(dimensions, facts_);
    Note& note =
        notes_.emplace_back(Note{"permutation", false, options_.permute ? obstacle_ : "it is switched off"});
    if (!note.reason.empty()) return as_written;
    const Layout best = Layout::OfAxes(ByLocality(survey_, ranges_), ranges_.grid);
    if (best.entries.empty() ||
        best.entries[0].variable == Layout::OfAxes({}, ranges_.grid).entries[0].variable) {
      note.reason = "no other order of the dimensions brings neighbours' accesses closer";
      return as_written;
    }
    note.is_applied = plan_.is_tuned = true;
    note.reason = Format("neighbours run along {}, which keeps their accesses together",
                         NameOf(best.entries[0].axis, ranges_.grid));
    variant_.axis_values = FindAxisValues(best, survey_, ranges_);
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
    plan_.dimensions = static_cast<int>(std::min<size_t>(layout.entries.size(), 3));
    plan_.local = group;
    for (size_t d = 0; d < 3; ++d) plan_.global.at(d) = RoundUp(range.at(d), group.at(d));
  }

  const analysis::Survey& survey_;
  const LaunchFacts& facts_;
  const DeviceLimits& device_;
  const Options& options_;
  analysis::Ranges ranges_;
  std::string obstacle_;
  Variant variant_;
  LaunchPlan plan_;
  std::vector<Note> notes_;
};

}  // namespace

Result<Choice> Choose(const analysis::Survey& survey, const LaunchFacts& facts, const DeviceLimits& device,
                      const Options& options) {
  if (!survey.observes_groups) return Planner(survey, facts, device, options).Run();
  const auto local = ObservedGroup(survey, facts, device);
  if (!local) return local.errors();
  LaunchFacts grouped = facts;
  grouped.local = *local;
  return Planner(survey, grouped, device, options).Run();
}

}  // namespace kernlift::schedule
