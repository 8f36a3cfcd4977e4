#pragma once

#include <vector>

#include "translator/schedule/base/launch_analysis.h"

namespace kernlift::schedule {

/// A form that is a multiple of `period`.
struct Congruence {
  analysis::Linear form;
  int32_t period = 2;
  bool is_literal = false;  ///< The period is the same in every launch.
};

/// What the guards of the kernel function, such as `(x + y) % 2 == pass % 2`, demand of every item that has
/// an effect or enters a loop. Each period is at least 2. Needs: no calls.
std::vector<Congruence> FindCongruences(const LaunchAnalysis& launch);

}  // namespace kernlift::schedule
