// Vectorisation. On a CPU, neighbouring items run in the lanes of a vector, under masks where they part ways.

#include <algorithm>
#include <utility>
#include <variant>

#include "translator/schedule/cost/lane_price.h"
#include "translator/schedule/framework/transformation.h"
#include "translator/schedule/transforms/vectorise/in_lanes.h"
#include "translator/support/format.h"

namespace kernlift::schedule {
namespace {

using analysis::VariableId;

struct VectoriseStep : Coarsening {
  static constexpr std::string_view kName = "vectorise";
  static constexpr Level kLevel = Level::kEntry;

  void Apply(Rewrite& rewrite) const { rewrite.RunInLanes(*this); }
};

// Whether an item that runs twice leaves what it would leave once: it reads no array that it writes.
bool MayRunTwice(const analysis::Survey& survey, const analysis::Ranges& ranges) {
  return std::ranges::none_of(ranges.accesses, [&](const analysis::Access& access) {
    return access.reads() && survey.is_written[access.memory()];
  });
}

// A layout whose first axis is worth running in lanes, or why there is none.
std::variant<Layout, std::string> FindVectorLayout(const LaunchAnalysis& launch,
                                                   const analysis::Ranges& ranges, uint32_t lanes) {
  const analysis::Survey& survey = launch.survey;
  const bool may_interchange = launch.options.permute;
  const std::vector<VariableId> order =
      may_interchange ? ByLocality(survey, ranges, launch.target) : InUserOrder(ranges.grid);
  bool is_long_enough = false;
  for (const VariableId axis : order) {
    if (!may_interchange && axis != order.front()) break;
    const analysis::Axis& along = ranges.grid.axes()[Index(axis)];
    const bool is_whole = RunsOn(along, lanes);
    if ((is_whole ? launch.facts.global[0] : along.extent) < lanes) continue;
    is_long_enough = true;
    if (!PaysInLanes(axis, survey, ranges, launch.target)) continue;
    return is_whole ? Layout::OfDimensions(launch.facts) : Layout::OfAxes({axis}, ranges.grid);
  }
  if (!is_long_enough) return "the range is too narrow";
  for (const ir::LoopId loop : survey.kernel().loops.all().ids()) {
    if (Searches(loop, survey.kernel())) return "all lanes would wait for the longest search";
  }
  return "neighbouring work items' accesses are too scattered";
}

// A group's work items run one after another: down a narrow column, they use up the cache lines of a
// transposed access.
Sizes GroupForVectors(const Candidate& candidate, const analysis::Ranges& ranges) {
  const LaunchAnalysis& launch = *candidate.launch;
  const Sizes& range = candidate.range;
  const uint32_t limit = GroupLimit(launch.facts, launch.target);
  const int64_t stride = TransposedStride(candidate.layout, ranges, launch.target);
  if (stride == 0) return FreeGroup(range, limit, launch.target);
  const Tuning::Vectorise& tuning = launch.target.tuning.vectorise;
  const bool collides = stride % tuning.colliding_stride == 0;
  const size_t row = collides ? std::max<size_t>(tuning.colliding_rows / candidate.coarsening.lanes, 1)
                              : tuning.transposed_row;
  const Sizes group =
      FreeGroup({std::min(range[0], row), range[1], range[0] * range[2]}, limit, launch.target);
  return {group[0], collides ? group[1] : std::min(group[1], tuning.transposed_column), 1};
}

std::string OfferVectors(Search& search) {
  const LaunchAnalysis& launch = search.launch();
  if (!launch.target.architecture.has_vector_units) return "";
  if (std::string obstacle = ObstacleToLanes(launch); !obstacle.empty()) return obstacle;
  const analysis::Ranges& ranges = search.Open(true).ranges();
  const uint32_t lanes = ChooseLanes(launch.survey, launch.target);
  auto found = FindVectorLayout(launch, ranges, lanes);
  if (auto* reason = std::get_if<std::string>(&found)) return std::move(*reason);
  const Layout& layout = std::get<Layout>(found);
  Candidate candidate = InLanes(search, layout, {lanes});
  Coarsening& coarsening = candidate.coarsening;
  coarsening.covers_border = candidate.interior && PaysInLanes(layout.entries[0].variable, launch.survey,
                                                               launch.ranges, launch.target);
  coarsening.overlaps = layout.Range()[0] % lanes != 0 && MayRunTwice(launch.survey, launch.ranges);
  candidate.group = GroupForVectors(candidate, ranges);
  candidate.Add(VectoriseStep{coarsening});
  search.candidates.push_back(std::move(candidate));
  return kOutbid;
}

std::string DescribeVectors(const Candidate& chosen) {
  if (chosen.schedule.All<VectoriseStep>().empty()) return "";
  return Format("{} neighbours along {} run in the lanes of a vector", chosen.coarsening.lanes,
                chosen.layout.NameOfAxis(0, chosen.launch->ranges.grid));
}

}  // namespace

extern const Transformation kVectorise{.title = "vectorisation",
                                       .step = kSyntaxOf<VectoriseStep>,
                                       .offer = OfferVectors,
                                       .describe = DescribeVectors};

}  // namespace kernlift::schedule
