#pragma once

#include "native/runtime/compile/executable.h"
#include "native/runtime/launch/request.h"

namespace kernlift::runtime {

/// Copies in, runs each pass through all of the launch's steps, and copies out. A fault ends the launch after
/// its pass, and what was written stands. `has_run` says whether the kernel has ever ended well on the
/// device.
Execution Execute(const Program& program, const PreparedLaunch& launch, const Request& request, bool has_run);

}  // namespace kernlift::runtime
