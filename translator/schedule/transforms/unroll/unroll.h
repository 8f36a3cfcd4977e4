#pragma once

#include "translator/analysis/ranges.h"
#include "translator/schedule/variant.h"

/// The code of an item once the launch's small numbers are known.
namespace kernlift::schedule {

/// Chooses the short loops to unroll and the scalars to make constants of. A loop for which `special` already
/// runs ahead is left alone. `ranges` are those of the items that will run the result.
void FindUnrolling(const analysis::Survey& survey, const analysis::Ranges& ranges, const LaunchFacts& facts,
                   bool is_cpu, bool may_fault, Specialisation& special);

/// Only has loops run ahead or in row vectors, which leaves the ids of blocks and values alone.
void RewriteLoops(const ir::Module& module, const Specialisation& special, ir::Function& item);

/// The item, simplified by all that `special` says. Needs: the module's kernel function, with the ids that
/// `special` was found for.
ir::Function Specialise(const ir::Module& module, const Specialisation& special);

}  // namespace kernlift::schedule
