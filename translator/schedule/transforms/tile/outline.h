#pragma once

#include "translator/schedule/base/writer.h"
#include "translator/schedule/transforms/tile/tiled_loop.h"

namespace kernlift::schedule {

/// A work item taken apart around its tiled loop. Its state is what the loop carries, then its cells, then,
/// if checks remain in the loop, whether one has failed. Running `start`, `step` for each value of the
/// counter, and `finish` does what the item does.
struct Outline {
  /// (axes) -> state, invariants, whether it enters the loop. It has no effects; an item that never does, or
  /// faults before, gets zeros.
  ir::Function start;
  /// (axes, counter, state, invariants, operands) -> state. It has no effects, and is safe on any arguments.
  ir::Function step;
  /// (axes, state) -> whether it stopped at the loop since a check in it has failed. The whole item, with the
  /// state standing for all but the loop's last, partial iteration.
  ir::Function finish;
  Values terms;  ///< The tiled's, as values of `step`.
};

/// The shared counter in an item's first iteration, and after its last. In any other, `step` changes nothing.
std::array<ir::ValueId, 2> IterationsOf(Writer& code, const TiledLoop& tiled, const Values& axes);

/// Needs: a kernel function that takes its axes, without calls.
/// Leaves the module alone: the caller adds the three functions to it.
Outline OutlineLoop(const ir::Module& module, const TiledLoop& tiled);

}  // namespace kernlift::schedule
