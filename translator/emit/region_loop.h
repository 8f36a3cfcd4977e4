#pragma once

#include <cstdint>

#include "translator/ir/ir.h"
#include "translator/types/launch.h"

/// A work item that faults cannot tell which barrier the rest of its group will reach next. So a kernel that
/// may fault before a barrier runs in barrier regions: each item runs up to its next barrier, its end or its
/// fault, and then all meet at the program's only barrier, where they go on or leave together.
namespace kernlift::emit {

/// The step of an item that has reached the kernel's end.
inline constexpr int32_t kFinished = -1;

/// Whether the kernel may fault before a barrier, or on a CPU device has one at all.
bool NeedsRegionLoop(const ir::Module& module, const Target& device);

/// Moves the kernel's code to a new function, one barrier region: from the step to start at, first 0, to the
/// step to go on with. Values that outlast a barrier region go to private memories. Gives that function, and
/// leaves in the kernel only a call of it and a barrier, for the emitter to put in a loop.
///
/// A CPU driver rebuilds the code around each barrier as loops over the group. PoCL miscompiles even simple
/// control flow there, or aborts: it can send every item down the branch that the first takes, past the very
/// test that keeps an index in bounds. Behind a call, it never sees any.
ir::FunctionId SplitAtBarriers(ir::Module& module);

}  // namespace kernlift::emit
