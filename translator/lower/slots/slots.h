#pragma once

#include "translator/lower/values/sorts.h"
#include "translator/lower/values/storage.h"

namespace kernlift::lower {

/// Gives each `kAllocate` slots of its own, and each pool's memories their number of slots.
///
/// One slot does unless an earlier object from the same place can still be live. Then the place gets one more
/// slot than there can be such objects, and picks a free one at run time. The places whose objects
/// can live on inside others share the pool's last slots, which a `Collector` hands out. Functions that are
/// never active together share.
///
/// Needs: `Form::kSlots`, with no slot outliving the function that allocates it. Gives: `Form::kScalar`.
/// Fails where the live objects have no bound, as in a linked list that a loop builds.
Result<> AssignSlots(ir::Module& module, const IdVector<PoolId, Pool>& pools,
                     const IdVector<ir::MemoryId, Purpose>& purposes);

}  // namespace kernlift::lower
