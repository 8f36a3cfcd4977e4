#include "translator/schedule/transforms/coarsen/coarsen.h"

#include <algorithm>

#include "translator/schedule/base/loop_shape.h"

namespace kernlift::schedule {
namespace {

using analysis::VariableId;
using ir::LoopId;

// With more operations than this for each access, memory is not what a kernel waits for.
constexpr double kOperationsPerAccess = 24;
// The words that a work item can keep in registers over a loop.
constexpr double kMaxKeptWords = 96;
// Each lane is a copy of the kernel's code, so only a kernel with few accesses gets the most. Along one
// dimension they share nothing, and only serve to put enough bytes in flight.
constexpr double kFewAccesses = 9;
constexpr double kFewBytes = 8;
constexpr uint32_t kBundleGroup = 256;

// What the kernel's accesses mean for coarsened work items along one axis.
struct Traffic {
  Traffic(const analysis::Survey& survey, const analysis::Ranges& ranges, const Specialisation& special,
          VariableId along) {
    const analysis::Structure& kernel = survey.kernel();
    for (const analysis::Access& access : ranges.accesses) {
      const size_t bytes = SizeOf(survey.module.memories[access.memory()].element);
      const analysis::Wide step = analysis::Magnitude(access.index.CoefficientOf(along));
      accesses += Frequency(access.block, survey, ranges);
      moved_bytes += Frequency(access.block, survey, ranges) * static_cast<double>(bytes);

      double copies = 1;
      LoopId loop = kernel.loops.Innermost(access.block);
      for (; loop != kNo<LoopId> && special.Unrolls(kernel.loops[loop].header);
           loop = kernel.loops[loop].parent) {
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

std::string ObstacleInLoops(const analysis::Structure& kernel, const analysis::Ranges& ranges,
                            const Specialisation& special) {
  if (!special.run_ahead.empty()) return "running ahead already keeps several loads in flight";
  for (const LoopId loop : kernel.loops.all().ids()) {
    const analysis::Counter& counter = ranges.counters[loop];
    if (counter.variable != kNo<VariableId> && (!counter.trips || OnlyWayOut(kernel, loop) != counter.test))
      return "a loop's number of iterations is not fixed for the launch";
  }
  return "";
}

}  // namespace

std::variant<std::vector<CoarseGrid>, std::string> FindBundlings(const analysis::Survey& survey,
                                                               const analysis::Ranges& ranges,
                                                               const Specialisation& special,
                                                               const LaunchFacts& facts,
                                                               const Target& device, bool may_permute) {
  if (std::string obstacle = ObstacleInLoops(survey.kernel(), ranges, special); !obstacle.empty())
    return obstacle;
  const std::vector<VariableId> order = may_permute ? ByLocality(survey, ranges) : InUserOrder(ranges.grid);
  if (order.empty()) return "the launch is too small to gain";
  Layout layout = Layout::OfAxes(order, ranges.grid);
  if (RunsOn(layout.entries[0].axis, kShortRow)) layout = Layout::OfDimensions(facts);
  const Sizes range = layout.Range();
  const size_t axis = range[1] >= kShortRow ? 1 : 0;

  const Traffic traffic(survey, ranges, special, order[std::min(axis, order.size() - 1)]);
  if (Work(survey, ranges) > kOperationsPerAccess * traffic.accesses) {
    return "the kernel computes more than it reads, and a GPU's work items are its lanes";
  }
  if (traffic.has_loop && !traffic.shares_in_loop) return "neighbours share nothing that the loop reads";
  const bool is_light = axis == 1 ? traffic.accesses <= kFewAccesses : traffic.moved_bytes <= kFewBytes;
  std::vector<CoarseGrid> found;
  std::string obstacle;
  for (uint32_t lanes = 2; lanes <= (is_light ? 8 : 4) && obstacle.empty(); lanes *= 2) {
    CoarseGrid grid{layout, {lanes, axis, kBundleGroup}, {kBundleGroup, 1, 1}, traffic.kept_words};
    if (axis == 1) {
      grid.coarsening.stride = 1;
      // In a transposed access, a warp of a square group covers whole sectors along both axes.
      grid.group = IsTransposed(layout, ranges) ? Sizes{16, kBundleGroup / 16, 1}
                                                    : FreeGroup({range[0], range[1] / lanes, range[2]},
                                                                GroupLimit(facts, device), device);
    }
    if (lanes * traffic.kept_words > kMaxKeptWords) {
      obstacle = "the values of several items do not fit a work item's registers";
    } else if (axis == 0 && range[0] < size_t{8} * lanes * kBundleGroup) {
      // The last coarsening of a row runs one item at a time.
      obstacle = "the launch is too small to gain";
    } else if (!FitsDevice(grid.group, facts, device)) {
      obstacle = "the device's groups are too small";
    } else {
      found.push_back(std::move(grid));
    }
  }
  if (found.empty()) return obstacle;
  return found;
}

}  // namespace kernlift::schedule
