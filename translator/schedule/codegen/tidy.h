#pragma once

#include "translator/ir/ir.h"

/// For a function that a schedule has made and will go on to rewrite.
namespace kernlift::schedule {

/// The memories that the function stores to or updates.
IdVector<ir::MemoryId, bool> WrittenBy(const ir::Function& item, const ir::Module& module);

/// Folds its values and drops its unreachable blocks. Needs: no calls or barriers.
void Tidy(const ir::Module& module, ir::Function& item);

/// Moves what every iteration of a loop computes alike to before it. In lanes and under masks, a driver would
/// no longer see that.
void HoistInvariants(const ir::Module& module, ir::Function& item);

}  // namespace kernlift::schedule
