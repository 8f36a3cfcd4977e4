#pragma once

#include "native/driver/device.h"

namespace kernlift::driver {

/// Asks the driver for a platform's names. Throws `cl::Error`.
Platform QueryPlatform(cl_platform_id handle);

/// Asks the driver for everything but the id. Throws `cl::Error`.
Device QueryDevice(cl_device_id handle, const Platform& platform);

}  // namespace kernlift::driver
