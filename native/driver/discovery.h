#pragma once

#include "native/driver/platforms.h"

namespace kernlift::driver {

/// Opens OpenCL and lists its devices, once for the process: later calls ignore `options`. A failing platform
/// or device costs only itself. Leaves the signal handlers as they were. The result lasts as long as the
/// library.
const Discovery& DiscoverDevices(const DiscoveryOptions& options = {});

}  // namespace kernlift::driver
