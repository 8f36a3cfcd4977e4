#pragma once

#include "native/runtime/executable.h"
#include "native/runtime/request.h"

namespace kernlift::runtime {

/// As `Execute`, for a route with slices. Each pass goes through all of them, a fault notwithstanding.
Execution ExecuteSlices(const Binding& binding, const Route& route, const Request& request);

}  // namespace kernlift::runtime
