#pragma once

#include "native/driver/device.h"
#include "native/runtime/base/outcome.h"

namespace kernlift::runtime {

/// Adds a remark to `outcome` if the device is a GPU that may flush this source's floats to zero.
void RemarkIfInexact(const driver::Device& device, const Source& source, Outcome& outcome);

/// Adds a remark for each flaw that the plan accepts because the user named the device.
void RemarkOnFlaws(const driver::Device& device, const LaunchPlan& plan, Outcome& outcome);

}  // namespace kernlift::runtime
