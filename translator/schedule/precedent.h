#pragma once

#include <memory>
#include <optional>

#include "translator/schedule/planner.h"

namespace kernlift::schedule {

/// A plan that also serves launches which differ from its own only in *offsets*. Those are scalars which say
/// where the items load and store outside their loops, as `at` does in `out[at + row] = sum`. A program may
/// change one at every launch, and the search for a cooperative reduction can take longer than running it.
class Precedent {
 public:
  /// Null unless the choice is such a reduction, and nothing in its schedule can rest on an offset.
  static std::shared_ptr<const Precedent> Of(const Choice& choice);

  Precedent(const Choice& choice, IdVector<ir::ScalarId, bool> is_offset);

  /// The plan for another launch of the kernel, if it differs in offsets alone, and its items are still
  /// independent and cannot fault.
  std::optional<LaunchPlan> Follow(const Request& request) const;

 private:
  bool DiffersOnlyInOffsets(const Request& request) const;

  std::shared_ptr<const LaunchAnalysis> launch_;
  LaunchPlan plan_;
  IdVector<ir::ScalarId, bool> is_offset_;
};

}  // namespace kernlift::schedule
