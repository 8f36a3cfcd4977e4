#pragma once

#include "native/driver/discovery.h"

namespace kernlift::driver {

/// Opens the OpenCL library, and the known drivers that it does not list, and points dispatch at them.
/// Needs: a `SignalGuard`, and to be the only call in the process. Gives: everything but the devices.
Discovery FindPlatforms(const DiscoveryOptions& options);

/// The variable by which the user chose the loader's drivers, or nothing.
std::string_view VendorsVariable();

}  // namespace kernlift::driver
