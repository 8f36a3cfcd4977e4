#pragma once

#include "native/doctor/driver_check.h"
#include "native/driver/discovery.h"
#include "native/driver/host.h"

namespace kernlift::driver {

/// For each maker of a GPU that the machine has and OpenCL does not show, the first reason on the way from
/// the hardware to the driver. Cheap where there is no such GPU.
Diagnostics ExplainHiddenGpus(const Host& host, const Discovery& found);

/// Those, and then every other fault of an ICD file or of the driver that it names. Where the library in use
/// hides a loader that would work, both functions give only that.
Diagnostics Examine(const Host& host, const Discovery& found, Depth depth);

}  // namespace kernlift::driver
