#pragma once

#include <map>
#include <vector>

#include "translator/analysis/survey.h"

/// What several loop transformations ask of a loop, and the edits that they share.
namespace kernlift::schedule {

/// Whether the edge leads to a block that only throws.
bool Throws(const ir::Function& function, const ir::Edge& edge);

/// The one block that leaves the loop other than by throwing; `kNo` if there are several.
ir::BlockId OnlyWayOut(const analysis::Structure& kernel, ir::LoopId loop);

/// Needs: the loop has one.
const ir::Edge& BackEdgeOf(const analysis::Structure& kernel, ir::LoopId loop);

/// Whether the loop does no more with that parameter of its header than fold integers into it with one
/// operation, so that a driver may take them in any order. Needs: one back edge.
bool IsReduction(const analysis::Structure& kernel, ir::LoopId loop, size_t parameter);

/// What a block costs in code: its instructions but for leaves and checks, with a function counted as
/// several.
size_t OperationsIn(const ir::Block& block);

/// Makes the edges that enter the loop from outside lead to `target`, which has the header's parameters.
/// `structure` is that of `function` before any blocks were added.
void RedirectEntries(const analysis::Structure& structure, ir::LoopId loop, ir::BlockId target,
                     ir::Function& function);

/// Turns a branch into a jump along one of its edges.
void Decide(ir::Terminator& test, size_t edge);

/// Copies a loop's blocks to the end of the function, with values of their own, and gives those. Edges to the
/// first block lead to `next`.
std::map<ir::ValueId, ir::ValueId> CopyIteration(const std::vector<ir::BlockId>& blocks, ir::BlockId next,
                                                 ir::Function& item);

}  // namespace kernlift::schedule
