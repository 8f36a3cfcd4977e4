#pragma once

#include <string>
#include <vector>

#include "native/driver/device.h"
#include "translator/support/diagnostic.h"

namespace kernlift::runtime {

/// Names the call and the error, with the code and the remedy that suit that error.
Diagnostic DescribeError(const cl::Error& error, Stage stage, const driver::Device& device);

/// Says which arrays' newest contents went with a failed device.
Diagnostic DescribeLoss(const std::vector<std::string>& arrays, const driver::Device& device);

/// Whether another launch of the class on the device, with other sizes or at another time, would fail alike.
bool IsLasting(const Diagnostic& failure);

}  // namespace kernlift::runtime
