#pragma once

#include <chrono>
#include <string>
#include <string_view>
#include <vector>

#include "native/driver/device.h"
#include "translator/support/diagnostic.h"

namespace kernlift::runtime {

/// The status of a `cl::Error` by which a copy says that a segment lacks some of its memory. No driver gives
/// it.
inline constexpr cl_int kUnreadableSegment = 1;
/// NVIDIA's driver gives it for every build, once a kernel of the process has touched memory that is not
/// there.
inline constexpr cl_int kNvidiaHasCrashed = -9999;

/// Names the call and the error, with the code and the remedy that suit that error.
Diagnostic DescribeError(const cl::Error& error, Stage stage, const driver::Device& device);

/// No watchdog stops a kernel sooner.
inline constexpr std::chrono::seconds kWatchdogTime{1};

/// Whether an error that came when a kernel had been running for this time means that the device was reset.
bool IsReset(const cl::Error& error, std::chrono::duration<double> time, const driver::Device& device);
Diagnostic DescribeReset(const cl::Error& error, std::chrono::duration<double> time,
                         const driver::Device& device);
/// For an error in a context that another launch's reset has killed.
Diagnostic DescribeOthersReset(const cl::Error& error, const driver::Device& device);
/// For a launch that is not submitted, since one like it has made the device reset.
Diagnostic DescribeAvoidedReset(const driver::Device& device);

/// Says that another thread changed the named atomic while the launch was using its values.
Diagnostic DescribeConflict(std::string_view atomic, const driver::Device& device);

/// Says that other threads kept changing what the launch took from Java.
Diagnostic DescribeOutdatedReading();

/// Says which arrays' newest contents went with a failed device.
Diagnostic DescribeLoss(const std::vector<std::string>& arrays, const driver::Device& device);

/// Whether another launch of the class on the device, with other sizes or at another time, would fail alike.
bool IsLasting(const Diagnostic& failure);

}  // namespace kernlift::runtime
