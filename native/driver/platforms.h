#pragma once

#include "native/driver/discovery.h"

namespace kernlift::driver {

/// Opens the OpenCL library, and the known drivers that it does not list, and points dispatch at them.
/// Needs: a `SignalGuard`, and to be the only call in the process. Gives: everything but the devices.
Discovery FindPlatforms(const DiscoveryOptions& options);

}  // namespace kernlift::driver
