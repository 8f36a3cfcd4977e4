// Interchange. The axes of the range are put in the order in which neighbouring work items touch neighbouring
// elements, so that their accesses coalesce. It has no step of its own, since `map` gives the order of the
// axes.

#include <utility>

#include "translator/schedule/framework/transformation.h"
#include "translator/support/format.h"

namespace kernlift::schedule {
namespace {

std::string OfferInterchange(Search& search) {
  const LaunchAnalysis& launch = search.launch();
  if (!launch.options.permute) return kSwitchedOff;
  if (!launch.obstacle.empty()) return launch.obstacle;
  const analysis::Grid& grid = launch.ranges.grid;
  const Layout best =
      Layout::OfAxes(ByLocality(launch.survey, search.Open(true).ranges(), launch.target), grid);
  const bool differs = best.IsInterchanged(grid);
  const auto interchange = [&](Candidate& candidate) {
    if (differs || candidate.is_rearranged) candidate.Rearrange(best);
    if (differs) candidate.Label("interchanged");
  };
  for (Candidate& candidate : search.candidates) {
    if (candidate.is_open) interchange(candidate);
  }
  if (!differs) return "no other order of the dimensions brings neighbours' accesses closer";
  interchange(search.candidates.emplace_back(Candidate(search.plain())));
  return kOutbid;
}

// Tiles and lanes choose their own order, which counts too.
std::string DescribeInterchange(const Candidate& chosen) {
  const analysis::Grid& grid = chosen.launch->ranges.grid;
  if (!chosen.is_rearranged || !chosen.layout.IsInterchanged(grid)) return "";
  return Format("neighbours run along {}, which keeps their accesses together",
                chosen.layout.NameOfAxis(0, grid));
}

}  // namespace

extern const Transformation kInterchange{.title = "interchange",
                                         .offer = OfferInterchange,
                                         .describe = DescribeInterchange,
                                         .is_always_offered = true};

}  // namespace kernlift::schedule
