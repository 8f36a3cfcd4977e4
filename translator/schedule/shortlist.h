#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "translator/schedule/planner.h"

namespace kernlift::schedule {

/// The transformations that have won for launches of about one size. Where a kernel's sizes keep changing,
/// each plan may serve only once, and a search with all transformations can take far longer than the launch.
class Shortlist {
 public:
  /// The same for launches whose sizes and scalars have the same numbers of bits.
  using SizeClass = std::vector<uint8_t>;
  static SizeClass SizeClassOf(const analysis::Survey& kernel, const LaunchFacts& facts);

  /// Has those of the choice, and of `earlier` if that is not null.
  Shortlist(const Choice& choice, const Shortlist* earlier);

  /// The best plan that they give among those that are `is_built`, unless it is much slower than the choice.
  std::optional<LaunchPlan> Plan(const std::shared_ptr<const analysis::Survey>& kernel, Request request,
                                 const std::function<bool(const LaunchPlan&)>& is_built) const;

 private:
  std::vector<const Transformation*> pipeline_;
  std::shared_ptr<const std::set<std::string>> labels_;
  bool may_fix_sizes_;
  bool proves_checks_;
  double seconds_;
  std::shared_ptr<const Shortfall> shortfall_;
};

}  // namespace kernlift::schedule
