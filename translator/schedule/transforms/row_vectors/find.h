#pragma once

#include <vector>

#include "translator/schedule/base/launch_analysis.h"
#include "translator/schedule/variant.h"

/// Where each of a GPU's work items walks along a row of its own, a warp touches 32 lines for 32 elements. A
/// vectors is several iterations of such a loop that load their elements as vectors before they start, and
/// store theirs as vectors when they have ended.
namespace kernlift::schedule {

/// The innermost counted loops that walk along rows which lie apart for neighbours along `axis`. With
/// `may_fix_sizes` a short loop is one vectors. `ranges` are those of the items that will run the result.
std::vector<RowVectors> FindRowVectors(const LaunchAnalysis& launch, const analysis::Ranges& ranges,
                              analysis::VariableId axis, bool may_fix_sizes);

/// Whether the vectors makes the access as part of a vector.
bool IsInVector(const ir::Instruction& access, const RowVectors& vectors);

/// Puts the row vectors in front of the loop as written, which runs the iterations that are left. Needs: no proven
/// checks. Leaves the ids of blocks and values alone.
void WriteRowVectors(const RowVectors& vectors, const ir::Module& module, ir::Function& item);

}  // namespace kernlift::schedule
