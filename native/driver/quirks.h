#pragma once

#include "native/driver/device.h"

/// What is known of some devices and drivers by their names, because no query tells it. Asking a device by
/// running a kernel would cost every process a build.
namespace kernlift::driver {

/// Whether the device is software that plays another kind of hardware on the CPU, whatever type it reports.
bool IsEmulator(const Device& device);

/// The most loop iterations that one work item is sure to get, over all its loops together.
uint32_t MaxLoopIterations(const Device& device);

/// Whether the doubles that the device may offer are known to give wrong results.
bool HasBrokenDoubles(const Device& device);

/// Whether the device is known to keep float denormals, though it may not report that.
bool KeepsDenormals(const Device& device);

/// Half of the stack of the threads on which a CPU's driver runs work groups.
uint64_t GroupPrivateBytesOnCpu(const Device& device);

}  // namespace kernlift::driver
