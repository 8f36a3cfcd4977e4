// Unrolling by the driver. A launch with few work items cannot keep a GPU's memory busy, so the driver is
// asked to unroll its long, light loops further than it would. A loop that updates a row and reads other
// elements of the same array is kept from being unrolled instead.

#include <cmath>

#include "translator/schedule/base/row_updates.h"
#include "translator/schedule/framework/transformation.h"
#include "translator/schedule/transforms/speculate/lookahead.h"
#include "translator/support/format.h"

namespace kernlift::schedule {
namespace {

struct UnrollingHint {
  static constexpr std::string_view kName = "hint-unrolling";
  static constexpr Level kLevel = Level::kItem;

  void Visit(Fields& fields) { fields("loop", header)("iterations", iterations); }
  void Apply(Rewrite& rewrite) const { rewrite.Item().blocks[header].unroll = iterations; }

  ir::BlockId header{};
  uint16_t iterations = 0;
};

// 0 where the driver's own choice will do.
size_t IterationsToHint(const LaunchAnalysis& launch, const analysis::Ranges& ranges, ir::LoopId loop) {
  const analysis::Counter& counter = ranges.counters[loop];
  if (!counter.count || counter.most_trips < 2 * launch.target.tuning.speculate.hinted_iterations ||
      HasCheck(launch, loop))
    return 0;
  if (RowUpdateOf(launch.survey, ranges, loop) == RowUpdate::kEntangled) return 1;
  const size_t iterations = IterationsAhead(launch, ranges, loop, IterationsToFill(launch));
  return static_cast<double>(iterations) > launch.target.costs.items.usual_ahead ? iterations : 0;
}

std::string OfferHints(Search& search) {
  const LaunchAnalysis& launch = search.launch();
  if (!launch.target.architecture.stalls_at_branches || !launch.options.block ||
      !launch.ObstacleToSpecialising().empty())
    return "";
  std::string reason;
  for (Candidate& candidate : search.candidates) {
    for (const ir::LoopId loop : candidate.open_loops) {
      if (!candidate.is_open || candidate.loops.contains(loop)) continue;
      const auto iterations = static_cast<uint16_t>(IterationsToHint(launch, candidate.ranges(), loop));
      if (iterations == 0) continue;
      // A driver does not keep all the loads of a long body in flight.
      const double ahead = std::sqrt(launch.target.costs.items.usual_ahead * iterations);
      candidate.AddForLoop(loop, "hinted", {.iterations_ahead = ahead, .orders_stores = iterations == 1},
                           UnrollingHint{launch.survey.kernel().loops[loop].header, iterations});
      reason = kOutbid;
    }
  }
  return reason;
}

std::string DescribeHints(const Candidate& chosen) {
  std::vector<std::string> loops;
  for (const UnrollingHint* hint : chosen.schedule.All<UnrollingHint>()) {
    loops.push_back(Format("{} iteration{} at a time of the loop{}", hint->iterations,
                           hint->iterations == 1 ? "" : "s", chosen.launch->Where(hint->header)));
  }
  return Join(loops, "; ");
}

}  // namespace

extern const Transformation kHintUnrolling{.title = "unrolling by the driver",
                                           .step = kSyntaxOf<UnrollingHint>,
                                           .offer = OfferHints,
                                           .describe = DescribeHints};

}  // namespace kernlift::schedule
