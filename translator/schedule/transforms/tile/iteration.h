#pragma once

#include <vector>

#include "translator/analysis/survey.h"
#include "translator/schedule/base/writer.h"
#include "translator/schedule/transforms/tile/tiled_loop.h"

namespace kernlift::schedule {

/// What one iteration of a tiled loop computes, once its operands and inductions are given. It is a body
/// of the code; for slices of a launch, see `outline.h`.
struct Iteration {
  Iteration(const analysis::Structure& kernel, const TiledLoop& tiled);

  ir::LoopId loop;
  /// The header's parameters that are no inductions.
  Values carried;
  /// Values that are fixed before the loop, but are too dear or too entangled to compute again in it.
  Values invariants;
  /// The results of the instructions that an iteration runs, wherever they stand.
  IdVector<ir::ValueId, bool> is_computed;
  /// The loop's instructions that can run before it, in order. The loop may never reach a load among them.
  std::vector<const ir::Instruction*> hoistable;
  /// The instructions whose results change from one iteration to the next.
  std::vector<const ir::Instruction*> varying;
  size_t direct_loads = 0;  ///< The loads in an iteration that are no operands.
};

/// The blocks outside the loop from which it can be reached.
IdVector<ir::BlockId, bool> BlocksBefore(const analysis::Structure& kernel, ir::LoopId loop);

/// The position of the cell that an instruction loads or stores, if it does.
std::optional<size_t> CellOf(const ir::Instruction& instruction, const TiledLoop& tiled);

}  // namespace kernlift::schedule
