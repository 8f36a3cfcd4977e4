#pragma once

#include <vector>

#include "translator/schedule/situation.h"
#include "translator/schedule/variant.h"

/// Where each of a GPU's work items walks along a row of its own, a warp touches 32 lines for 32 elements. A
/// strip is several iterations of such a loop that load their elements as vectors before they start, and
/// store theirs as vectors when they have ended.
namespace kernlift::schedule {

/// The innermost counted loops that walk along rows which lie apart for neighbours along `axis`. With
/// `may_fix_sizes` a short loop is one strip. `ranges` are those of the items that will run the result.
std::vector<Strip> FindStrips(const Situation& situation, const analysis::Ranges& ranges,
                              analysis::VariableId axis, bool may_fix_sizes);

/// Whether the strip makes the access as part of a vector.
bool IsInStrip(const ir::Instruction& access, const Strip& strip);

/// Puts the strips in front of the loop as written, which runs the iterations that are left. Needs: no proven
/// checks. Leaves the ids of blocks and values alone.
void WriteStrips(const Strip& strip, const ir::Module& module, ir::Function& item);

}  // namespace kernlift::schedule
