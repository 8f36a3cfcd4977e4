#pragma once

#include "translator/schedule/base/launch_analysis.h"
#include "translator/schedule/cost/estimate.h"
#include "translator/schedule/transforms/tile/iteration.h"

namespace kernlift::schedule {

/// An iteration of a tiled loop in two parts. The early one does not rest on the iterations before, so any
/// work item can compute it. The late one combines its results, the terms, with the state.
struct Terms {
  Values values;  ///< In ascending order.
  uint32_t words = 0;
  Price early;
  Price late;
};

/// In `sum += a[k] * cos(k * w)`, the product is the one term, and only the addition is late. What follows
/// from the counter in a few steps is no term, since both parts can compute it.
Terms FindTerms(const LaunchAnalysis& launch, const TiledLoop& tiled, const Iteration& body);

}  // namespace kernlift::schedule
