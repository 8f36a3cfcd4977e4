#pragma once

#include <optional>
#include <vector>

#include "translator/analysis/ranges.h"

namespace kernlift::analysis {

/// A value of the kernel function that is simpler for some work items than for all.
struct Shortcut {
  template <typename Fields>
  void Visit(Fields& fields) {
    fields("value", value)("outcome", outcome)("multiple", multiple);
  }

  ir::ValueId value{};
  /// A comparison has this truth. Any other value equals its operand number `outcome`...
  uint32_t outcome = 0;
  /// ...less this many times its second operand.
  int32_t multiple = 0;

  bool operator==(const Shortcut&) const = default;
};

/// The work items that no border concerns: none of their indices is clamped, wrapped around or guarded away.
struct Interior {
  Box box;
  std::vector<Shortcut> shortcuts;
  Ranges ranges;  ///< Of those items alone.
};

/// Nothing if the middle of the range is no simpler than the rest. `whole` are the launch's ranges.
std::optional<Interior> FindInterior(const Survey& survey, const LaunchFacts& facts, const Ranges& whole);

}  // namespace kernlift::analysis
