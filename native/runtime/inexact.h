#pragma once

#include "native/driver/device.h"
#include "native/runtime/outcome.h"

namespace kernlift::runtime {

/// Adds a remark to `outcome` if the device may give other bits than Java for this source.
void RemarkIfInexact(const driver::Device& device, const Source& source, Outcome& outcome);

}  // namespace kernlift::runtime
