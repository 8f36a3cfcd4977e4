#pragma once

#include <optional>
#include <vector>

#include "translator/schedule/nest/counted_loop.h"

namespace kernlift::schedule {

/// A loop whose length differs from item to item, as over the edges of a vertex. One induction counts upwards
/// by ones, and the header leaves the loop once that has reached a value from outside.
struct Row {
  /// Nothing unless the loop has that shape.
  static std::optional<Row> Of(const analysis::Structure& kernel, ir::LoopId loop);

  CountedLoop loop;
  size_t counter = 0;  ///< The induction's position among the header's parameters.
  ir::ValueId end{};
};

/// The *terms* of a loop that only folds values into its state: what an iteration computes without that
/// state, and then uses with it or branches on. Nothing if a load, a check or a branch rests on the state.
std::optional<Values> FindRowTerms(const analysis::Structure& kernel, const CountedLoop& loop);

/// Whether the loop is an inner call of `Parallel`, whose iterations do not rest on each other but through
/// atomics, and in which alone the kernel has effects.
bool IsIndependentInnerCall(const LaunchAnalysis& launch, const CountedLoop& loop);

}  // namespace kernlift::schedule
