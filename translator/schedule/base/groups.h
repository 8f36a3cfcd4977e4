#pragma once

#include <array>

#include "translator/analysis/survey.h"
#include "translator/types/launch.h"

namespace kernlift::schedule {

using Sizes = std::array<size_t, 3>;

inline Sizes SizesOf(const std::array<int32_t, 3>& sizes) {
  return {static_cast<size_t>(sizes[0]), static_cast<size_t>(sizes[1]), static_cast<size_t>(sizes[2])};
}

inline size_t RoundUp(size_t value, size_t step) { return (value + step - 1) / step * step; }

/// The work items of one pass.
inline double ItemsOf(const LaunchFacts& facts) {
  return 1.0 * facts.global[0] * facts.global[1] * facts.global[2];
}

/// The most work items that a group of this launch may have.
uint32_t GroupLimit(const LaunchFacts& facts, const Target& target);
bool FitsDevice(const Sizes& group, const LaunchFacts& facts, const Target& target);

/// The group size of a kernel that observes it: the user's, or other divisors of the range if the user named
/// none and the derived ones are too large.
Result<std::array<int32_t, 3>> ObservedGroup(const analysis::Survey& survey, const LaunchFacts& facts,
                                             const Target& target);

/// A group of at most `limit` work items for a range that may be padded. There are few different ones, since
/// some drivers compile anew for each.
Sizes FreeGroup(const Sizes& range, uint32_t limit, const Target& target);

}  // namespace kernlift::schedule
