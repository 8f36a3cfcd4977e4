#pragma once

#include <optional>

#include "translator/analysis/values.h"

namespace kernlift::analysis {

/// How a loop counts in one launch.
struct Counter {
  /// The back edges taken since the loop was entered.
  VariableId variable = kNo<VariableId>;
  /// The block whose test bounds the counter.
  ir::BlockId test = kNo<ir::BlockId>;
  /// Set if that test leaves the loop exactly when the counter has this value, for every work item.
  std::optional<int64_t> trips;
  /// Set if it does so exactly when the counter reaches this, or at once where this is negative.
  std::optional<Linear> count;
  /// Set if that test keeps the counter from passing this value.
  std::optional<double> most_trips;
  /// That test does not leave the loop before the counter has this value.
  double fewest_trips = 0;
};

/// Turns the forms of a loop header's parameters from their values on entry into their values in any
/// iteration. Those that advance by a constant without wrapping become linear in the counter; the rest become
/// unknown.
Counter EnterLoop(ir::LoopId loop, Values& values);

}  // namespace kernlift::analysis
