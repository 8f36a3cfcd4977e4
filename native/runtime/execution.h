#pragma once

#include "native/runtime/request.h"
#include "native/runtime/variants.h"

namespace kernlift::runtime {

/// Copies in, runs the passes and copies out, once. A fault ends the passes, and what was written stands.
/// Leaves the signal handlers as they were. See `LendForLaunch` for `has_run`.
Execution Execute(const Binding& binding, const Prepared& prepared, const Request& request, bool has_run);

}  // namespace kernlift::runtime
