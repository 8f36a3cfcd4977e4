#pragma once

#include <string>
#include <variant>

#include "translator/schedule/layout.h"

/// On a GPU, several of the user's items in each work item: their loads are in flight together, and what two
/// of them read is read once.
namespace kernlift::schedule {

/// One way to bundle the items of a launch.
struct Bundling {
  Layout layout;
  Bundle bundle;
  Sizes group{1, 1, 1};
  double kept_words = 0;  ///< What each item holds in registers over a loop.
};

/// The ways to bundle the items, or why there is none. `ranges` and `special` are those of the items that run
/// in bundles. Needs: independent work items, in a reducible kernel without calls that `ObstacleToLanes`
/// accepts.
std::variant<std::vector<Bundling>, std::string> FindBundlings(const analysis::Survey& survey,
                                                               const analysis::Ranges& ranges,
                                                               const Specialisation& special,
                                                               const LaunchFacts& facts,
                                                               const DeviceLimits& device, bool may_permute);

}  // namespace kernlift::schedule
