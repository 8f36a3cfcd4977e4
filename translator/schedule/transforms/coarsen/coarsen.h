#pragma once

#include <string>
#include <variant>

#include "translator/schedule/base/layout.h"

/// On a GPU, several of the user's items in each work item: their loads are in flight together, and what two
/// of them read is read once.
namespace kernlift::schedule {

/// One way to coarsening the items of a launch.
struct CoarseGrid {
  Layout layout;
  Coarsening coarsening;
  Sizes group{1, 1, 1};
  double kept_words = 0;  ///< What each item holds in registers over a loop.
};

/// The ways to coarsening the items, or why there is none. `ranges` and `special` are those of the items that run
/// in coarsened work items. Needs: independent work items, in a reducible kernel without calls that `ObstacleToLanes`
/// accepts.
std::variant<std::vector<CoarseGrid>, std::string> FindBundlings(const analysis::Survey& survey,
                                                               const analysis::Ranges& ranges,
                                                               const Specialisation& special,
                                                               const LaunchFacts& facts,
                                                               const Target& device, bool may_permute);

}  // namespace kernlift::schedule
