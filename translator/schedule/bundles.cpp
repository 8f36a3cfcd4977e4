#include "translator/schedule/bundles.h"

#include <algorithm>

#include "translator/schedule/loop_shape.h"

namespace kernlift::schedule {
namespace {

using analysis::VariableId;
using ir::LoopId;

// Fewer work items than this for each compute unit cannot hide the time that memory takes.
constexpr double kBusyItemsPerUnit = 512;
// With more operations than this for each access, memory is not what a kernel waits for.
constexpr double kOperationsPerAccess = 24;
// The words that a work item can keep in registers over a loop.
constexpr double kMaxKeptWords = 96;
constexpr uint32_t kBundleGroup = 256;

bool IsUnrolled(const analysis::Structure& kernel, LoopId loop, const Specialisation& special) {
  return std::ranges::count(special.unrolled, kernel.loops[loop].header, &Unrolled::header) > 0;
}

// What the kernel's accesses mean for bundles along one axis.
struct Traffic {
  Traffic(const analysis::Survey& survey, const analysis::Ranges& ranges, const Specialisation& special,
          VariableId along) {
    const analysis::Structure& kernel = survey.kernel();
    for (const analysis::Access& access : ranges.accesses) {
      const size_t bytes = SizeOf(survey.module.memories[access.memory()].element);
      const analysis::Wide step = analysis::Magnitude(access.index.CoefficientOf(along));
      accesses += Frequency(access.block, survey, ranges);
      widest_bytes = std::max(widest_bytes, bytes);

      double copies = 1;
      LoopId loop = kernel.loops.Innermost(access.block);
      for (; loop != kNo<LoopId> && IsUnrolled(kernel, loop, special); loop = kernel.loops[loop].parent) {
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
  size_t widest_bytes = 1;
  // Of the loops that are not unrolled.
  bool has_loop = false;
  bool shares_in_loop = false;
  double kept_words = 0;
};

std::string ObstacleInLoops(const analysis::Ranges& ranges, const Specialisation& special) {
  if (!special.run_ahead.empty()) return "running ahead already keeps several loads in flight";
  const bool may_part = std::ranges::any_of(ranges.counters, [](const analysis::Counter& counter) {
    return counter.variable != kNo<VariableId> && !counter.trips;
  });
  return may_part ? "a loop's number of iterations is not fixed for the launch" : "";
}

}  // namespace

std::variant<Bundling, std::string> FindBundling(const analysis::Survey& survey,
                                                 const analysis::Ranges& ranges,
                                                 const Specialisation& special, const LaunchFacts& facts,
                                                 const DeviceLimits& device, bool may_permute) {
  if (std::string obstacle = ObstacleInLoops(ranges, special); !obstacle.empty()) return obstacle;
  const std::vector<VariableId> order = may_permute ? ByLocality(survey, ranges) : InUserOrder(ranges.grid);
  if (order.empty()) return "the launch is too small to gain";
  Bundling found{Layout::OfAxes(order, ranges.grid), {.lanes = 4}};
  if (RunsOn(found.layout.entries[0].axis, kShortRow)) found.layout = Layout::OfDimensions(facts);
  const Sizes range = found.layout.Range();
  Bundle& bundle = found.bundle;
  bundle.axis = range[1] >= size_t{4} * bundle.lanes ? 1 : 0;

  const Traffic traffic(survey, ranges, special, order[std::min(bundle.axis, order.size() - 1)]);
  if (Work(survey, ranges) > kOperationsPerAccess * traffic.accesses) {
    return "the kernel computes more than it reads, and a GPU's work items are its lanes";
  }
  if (traffic.has_loop && !traffic.shares_in_loop) return "neighbours share nothing that the loop reads";
  if (traffic.widest_bytes == 1 && traffic.accesses <= 2) bundle.lanes *= 2;
  const double items = 1.0 * facts.global[0] * facts.global[1] * facts.global[2];
  while (bundle.lanes > 1 && bundle.lanes * traffic.kept_words > kMaxKeptWords) bundle.lanes /= 2;
  if (bundle.lanes == 1) return "the values of several items do not fit a work item's registers";
  while (bundle.lanes > 1 && items < kBusyItemsPerUnit * bundle.lanes * device.compute_units)
    bundle.lanes /= 2;

  if (bundle.axis == 0) {
    bundle.stride = kBundleGroup;
    found.group = {kBundleGroup, 1, 1};
    // The last bundle of a row runs one item at a time.
    while (bundle.lanes > 1 && range[0] < size_t{8} * bundle.lanes * kBundleGroup) bundle.lanes /= 2;
  } else if (IsTransposed(found.layout, ranges)) {
    // A warp then covers whole sectors along both axes.
    found.group = {16, kBundleGroup / 16, 1};
  } else {
    found.group = FreeGroup({range[0], range[1] / bundle.lanes, range[2]}, GroupLimit(facts, device), device);
  }
  if (bundle.lanes == 1) return "the launch is too small to gain";
  if (!FitsDevice(found.group, facts, device)) return "the device's groups are too small";
  return found;
}

}  // namespace kernlift::schedule
