#pragma once

#include "native/runtime/executable.h"
#include "native/runtime/execution.h"

namespace kernlift::runtime {

/// The executable that should run the request. If that is the one for sizes as scalars, the request gets
/// them, with the values that the device would have read. It is `executable` itself if only a device knows
/// one.
Executable& TakeSizes(Executable& executable, Request& request);

}  // namespace kernlift::runtime
