#pragma once

#include <map>

#include "translator/ir/ir.h"
#include "translator/lower/values/sorts.h"
#include "translator/lower/values/storage.h"
#include "translator/support/diagnostic.h"

namespace kernlift::lower {

/// Turns each set of functions that call one another into a loop with a stack in private memory. A work item
/// that finds the stack full bails out.
/// Needs: a module as lowering has made it. Gives: calls without cycles, and entries for `Binding::bailouts`.
std::map<int32_t, Diagnostic> RemoveRecursion(ir::Module& module, Storage& storage,
                                              const IdVector<PoolId, Pool>& pools);

}  // namespace kernlift::lower
