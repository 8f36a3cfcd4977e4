#pragma once

#include "translator/analysis/survey.h"

namespace kernlift::analysis {

/// What all work items of a group have in common, if none of them faults.
struct Uniformity {
  /// Needs: a kernel function without calls. Its parameters, and whatever `is_written` memory holds, vary.
  Uniformity(const Structure& kernel, const IdVector<ir::MemoryId, bool>& is_written);

  IdVector<ir::ValueId, bool> varies;
  /// Whether all run the block equally often, and can go on from there to the kernel's end.
  IdVector<ir::BlockId, bool> is_common;
  /// One of the edges by which a block's ways come to the first block that they all pass. Its target is `kNo`
  /// if that is the kernel's end.
  IdVector<ir::BlockId, ir::Edge> rejoins;
};

}  // namespace kernlift::analysis
