#pragma once

#include <map>
#include <set>
#include <utility>

#include "translator/ir/ir.h"
#include "translator/lower/values/storage.h"

namespace kernlift::lower {

/// The pool whose slots a ref names. One that can only be a constant has no entry.
using RefPools = std::map<std::pair<ir::FunctionId, ir::ValueId>, PoolId>;

/// Follows the refs of these functions from where they are allocated or loaded.
/// Needs: a module as lowering has made it, in which no value names slots of two pools.
RefPools FindRefPools(const ir::Module& module, const std::set<ir::FunctionId>& functions,
                      const Storage& storage);

}  // namespace kernlift::lower
