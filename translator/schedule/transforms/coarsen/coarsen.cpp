// Thread coarsening. On a GPU, each work item runs several of the user's items in step. Their loads are in
// flight together, and what two of them read is read once.

#include <algorithm>
#include <utility>

#include "translator/schedule/base/loop_shape.h"
#include "translator/schedule/framework/transformation.h"
#include "translator/schedule/transforms/vectorise/in_lanes.h"
#include "translator/support/format.h"

namespace kernlift::schedule {
namespace {

using analysis::VariableId;
using ir::LoopId;

struct CoarsenStep : Coarsening {
  static constexpr std::string_view kName = "coarsen";
  static constexpr Level kLevel = Level::kEntry;

  void Apply(Rewrite& rewrite) const { rewrite.RunInLanes(*this); }
};

// What the kernel's accesses mean for coarsened work items along one axis.
struct Traffic {
  Traffic(const LoopNest& nest, VariableId along) {
    const analysis::Survey& survey = nest.launch->survey;
    const analysis::Structure& kernel = survey.kernel();
    const analysis::Ranges& ranges = nest.ranges();
    for (const analysis::Access& access : ranges.accesses) {
      const size_t bytes = SizeOf(survey.module.memories[access.memory()].element);
      const analysis::Wide step = analysis::Magnitude(access.index.CoefficientOf(along));
      accesses += Frequency(access.block, survey, ranges);
      moved_bytes += Frequency(access.block, survey, ranges) * static_cast<double>(bytes);

      double copies = 1;
      LoopId loop = kernel.loops.Innermost(access.block);
      for (; nest.Unrolls(loop); loop = kernel.loops[loop].parent) {
        copies *= static_cast<double>(ranges.counters[loop].trips.value_or(1));
      }
      if (loop == kNo<LoopId>) continue;
      has_loop = true;
      const bool moves = access.index.CoefficientOf(ranges.counters[loop].variable) != 0;
      shares_in_loop |= moves && step == 0;
      if (!moves && step != 0) kept_words += copies * (bytes > 4 ? 2 : 1);
    }
  }

  double accesses = 0;
  double moved_bytes = 0;

  // Of the loops that are not unrolled.
  bool has_loop = false;
  bool shares_in_loop = false;
  double kept_words = 0;
};

std::string ObstacleInLoops(const LoopNest& nest) {
  const analysis::Structure& kernel = nest.launch->survey.kernel();
  if (std::ranges::any_of(nest.loops, [](const auto& loop) { return loop.second.is_speculative; }))
    return "speculation already keeps several loads in flight";
  for (const LoopId loop : kernel.loops.all().ids()) {
    const analysis::Counter& counter = nest.ranges().counters[loop];
    if (counter.variable != kNo<VariableId> && (!counter.trips || OnlyWayOut(kernel, loop) != counter.test))
      return "a loop's number of iterations is not fixed for the launch";
  }
  return "";
}

// Adds the candidate whose lanes run along the layout's `axis`, or says why there is none.
std::string OfferLanes(Search& search, const Layout& layout, size_t axis, uint32_t lanes,
                       const Traffic& traffic) {
  const LaunchAnalysis& launch = search.launch();
  const Target& target = launch.target;
  const Tuning::Coarsen& tuning = target.tuning.coarsen;
  const Sizes range = layout.Range();
  if (lanes * traffic.kept_words > tuning.kept_words)
    return "the values of several items do not fit a work item's registers";
  // The last work items of a row run one item at a time.
  if (axis == 0 && range[0] < size_t{8} * lanes * tuning.group) return "the launch is too small to gain";
  Sizes group{tuning.group, 1, 1};
  if (axis == 1) {
    // In a transposed access, a warp of a square group covers whole sectors along both axes.
    group = TransposedStride(layout, search.Open(true).ranges(), target) != 0
                ? Sizes{16, tuning.group / 16, 1}
                : FreeGroup({range[0], range[1] / lanes, range[2]}, GroupLimit(launch.facts, target), target);
  }
  if (!FitsDevice(group, launch.facts, target)) return "the device's groups are too small";
  Candidate candidate = InLanes(search, layout, {lanes, axis, axis == 0 ? tuning.group : 1});
  candidate.group = group;
  candidate.kept_words = traffic.kept_words;
  candidate.Add(CoarsenStep{candidate.coarsening});
  search.candidates.push_back(std::move(candidate));
  return "";
}

std::string OfferCoarsening(Search& search) {
  const LaunchAnalysis& launch = search.launch();
  const Tuning& tuning = launch.target.tuning;
  if (!launch.target.architecture.HasWarps()) return "";
  if (std::string obstacle = ObstacleToLanes(launch); !obstacle.empty()) return obstacle;
  if (std::string obstacle = ObstacleInLoops(search.Open(true)); !obstacle.empty()) return obstacle;
  const analysis::Ranges& ranges = search.Open(true).ranges();
  const std::vector<VariableId> order =
      launch.options.permute ? ByLocality(launch.survey, ranges, launch.target) : InUserOrder(ranges.grid);
  if (order.empty()) return "the launch is too small to gain";
  Layout layout = Layout::OfAxes(order, ranges.grid);
  if (RunsOn(layout.entries[0].axis, tuning.locality.short_row)) layout = Layout::OfDimensions(launch.facts);
  const size_t axis = std::cmp_greater_equal(layout.Range()[1], tuning.locality.short_row) ? 1 : 0;
  const Traffic traffic(search.Open(true), order[std::min(axis, order.size() - 1)]);
  if (Work(launch.survey, ranges) > tuning.coarsen.operations_per_access * traffic.accesses)
    return "the kernel computes more than it reads, and a GPU's work items are its lanes";
  if (traffic.has_loop && !traffic.shares_in_loop) return "neighbours share nothing that the loop reads";
  const bool is_light = axis == 1 ? traffic.accesses <= tuning.coarsen.few_accesses
                                  : traffic.moved_bytes <= tuning.coarsen.few_bytes;
  for (uint32_t lanes = 2; lanes <= (is_light ? 8 : 4); lanes *= 2) {
    if (std::string obstacle = OfferLanes(search, layout, axis, lanes, traffic); !obstacle.empty())
      return lanes == 2 ? obstacle : kOutbid;
  }
  return kOutbid;
}

std::string DescribeCoarsening(const Candidate& chosen) {
  if (chosen.schedule.All<CoarsenStep>().empty()) return "";
  return Format("each work item runs {} items along {} in step, and reads once what they share",
                chosen.coarsening.lanes,
                chosen.layout.NameOfAxis(chosen.coarsening.axis, chosen.launch->ranges.grid));
}

}  // namespace

extern const Transformation kCoarsen{.title = "thread coarsening",
                                     .step = kSyntaxOf<CoarsenStep>,
                                     .offer = OfferCoarsening,
                                     .describe = DescribeCoarsening};

}  // namespace kernlift::schedule
