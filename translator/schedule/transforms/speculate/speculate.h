#pragma once

#include <vector>

#include "translator/analysis/ranges.h"
#include "translator/schedule/variant.h"

/// A check is a branch, and a GPU starts no load beyond a branch: a loop with checks waits for memory in
/// every iteration. Running ahead takes several iterations at once without a branch. An iteration counts only
/// if it and all before it passed their checks; the loop as written takes over at the first that did not.
namespace kernlift::schedule {

/// Whether a loop walks through neighbouring elements and updates each in place, as in `a[row * n + k] /=
/// sum`. That is several times as slow on a GPU if a driver mixes the loads and stores of different
/// iterations.
enum class RowUpdate : uint8_t {
  kNone,
  kAlone,  ///< No iteration reads what another stores, so the stores of several can wait for their last load.
  kEntangled,  ///< The loop reads other elements of an array that it stores to.
};
RowUpdate RowUpdateOf(const analysis::Survey& survey, const analysis::Ranges& ranges, ir::LoopId loop);

/// The loops that gain from it: innermost ones whose next addresses and whose end are known before this
/// iteration's loads have arrived. They have a check that is not `proven`; or there are few work items, and a
/// driver cannot count the iterations, as of `k += getGlobalSize()`, and so tests before each; or they
/// are long, and update a row alone.
std::vector<SpeculatedLoop> FindRunAhead(const analysis::Survey& survey, const analysis::Ranges& ranges,
                                   const std::vector<bool>& proven, double items_per_unit);

/// The long, light loops without checks of a launch whose few work items cannot keep a GPU's memory busy. A
/// driver that unrolls them further has more loads in flight. A long loop without checks whose update of a
/// row is entangled gets one iteration at a time instead.
std::vector<SpeculatedLoop> FindStarvedLoops(const analysis::Survey& survey, const analysis::Ranges& ranges,
                                       const std::vector<bool>& proven, double items_per_unit);

/// Puts the branch-free loop in front of the one that `FindRunAhead` named. Leaves the ids of blocks and
/// values alone.
void WriteRunAhead(const SpeculatedLoop& loop, ir::Function& item);

}  // namespace kernlift::schedule
