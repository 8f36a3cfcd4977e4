#pragma once

#include "translator/ir/ir.h"

namespace kernlift::lower {

/// Gives a diagnostic for each of the host's atomics that the kernel uses as a lock: a work item updates it,
/// uses the result, and may later put back what it found. A device would hold only its copy of the lock, and
/// leave no change by which a clash with a Java thread could be noticed.
/// Needs: an optimised module in `Form::kScalar`.
Diagnostics FindAtomicLocks(const ir::Module& module);

}  // namespace kernlift::lower
