#pragma once

#include <optional>
#include <string>

#include "native/doctor/driver_check.h"
#include "native/driver/host.h"

/// A `libOpenCL.so.1` that shows no device can stand ahead of one that would. SDKs ship such stubs to link
/// against, and package managers ship loaders that read only their own folder of ICD files.
namespace kernlift::driver {

/// A finding if `in_use` keeps the dynamic linker from reaching the file `hidden`. It names both files, what
/// puts the first ahead, and the fix. `in_use` is empty if no library could be loaded.
std::optional<Diagnostic> DescribeShadowing(const Host& host, const std::string& in_use,
                                            const std::string& hidden);

/// That finding, if the library in use shows no device and hides a loader that is told of a sound driver.
std::optional<Diagnostic> FindShadowing(const Host& host, const Discovery& found, Depth depth);

}  // namespace kernlift::driver
