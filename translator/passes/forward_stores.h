#pragma once

#include "translator/ir/ir.h"

namespace kernlift::passes {

/// Where a block stores an element and then loads it, uses the stored value. Where it stores the element
/// again, and nothing could have seen the first store, drops that. Needs: any form from `Form::kScalar` on.
/// Gives: whether anything changed.
bool ForwardStores(ir::Function& function, const ir::Module& module);

void ForwardAllStores(ir::Module& module);

}  // namespace kernlift::passes
