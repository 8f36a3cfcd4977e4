#include "native/runtime/base/failure.h"

#include <algorithm>
#include <array>
#include <utility>

#include "native/runtime/base/codes.h"
#include "translator/support/format.h"
#include "translator/types/codes.h"

namespace kernlift::runtime {
namespace {

Diagnostic Reset(std::string cause, const driver::Device& device) {
  return {
      .code = codes::kDeviceReset,
      .stage = Stage::kLaunch,
      .cause = std::move(cause),
      .remedy =
          "Give each work item less to do, and use more items or passes, so that Kernlift can cut the launch "
          "into short parts. Or use a GPU that drives no display, or raise the system's limit (TdrDelay on "
          "Windows). Other kernels go on using the device.",
      .device = device.description};
}

}  // namespace

Diagnostic DescribeError(const cl::Error& error, Stage stage, const driver::Device& device) {
  Diagnostic failure{.stage = stage, .cause = driver::Describe(error), .device = device.description};
  switch (error.err()) {
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
    case CL_OUT_OF_RESOURCES:
    case CL_OUT_OF_HOST_MEMORY:
    case CL_INVALID_BUFFER_SIZE:
      failure.code = codes::kOutOfMemory;
      failure.remedy = Format(
          "The device has {} MiB. Use smaller arrays, dispose of explicit kernels that are finished with, or "
          "close other programs that use the device. The next launch tries it again.",
          device.target.memory_bytes >> 20);
      break;
    case CL_INVALID_WORK_GROUP_SIZE:
    case CL_INVALID_WORK_ITEM_SIZE:
    case CL_INVALID_GLOBAL_WORK_SIZE:
      failure.code = codes::kGroupRejected;
      failure.remedy = "Create the Range with a smaller group size, or with none.";
      break;
    case kNvidiaHasCrashed:
      failure.code = codes::kDeviceFailed;
      failure.cause += ", as NVIDIA's driver does once a kernel of this process has crashed on the GPU";
      failure.remedy =
          "Restart the program to use the GPU again. The first failure on it names the kernel; unless "
          "that is hand-written, please report it.";
      break;
    case kUnreadableSegment:
      failure.code = codes::kUnreadableMemory;
      failure.cause = "the kernel may reach a part of a memory segment that has no memory behind it";
      failure.remedy = "Give reinterpret() the memory's true size, or pass the kernel a slice of that size.";
      break;
    default:
      failure.code = codes::kDeviceFailed;
      failure.remedy = "Run `java -jar kernlift.jar doctor` to test the device, and update its driver.";
  }
  return failure;
}

// Intel's and NVIDIA's drivers report a stopped kernel as CL_OUT_OF_RESOURCES, from whichever call comes
// next.
bool IsReset(const cl::Error& error, std::chrono::duration<double> time, const driver::Device& device) {
  if (std::string_view(error.what()) == "clCreateBuffer") return false;
  return error.err() == CL_OUT_OF_RESOURCES ||
         (time >= kWatchdogTime && !device.target.architecture.is_host &&
          error.err() != CL_MEM_OBJECT_ALLOCATION_FAILURE && error.err() != CL_OUT_OF_HOST_MEMORY);
}

Diagnostic DescribeReset(const cl::Error& error, std::chrono::duration<double> time,
                         const driver::Device& device) {
  const bool was_long = time >= kWatchdogTime;
  Diagnostic reset =
      Reset(Format("the device was reset after the kernel had run for {:.1f} s, {}: {}", time.count(),
                   was_long ? "most likely by the watchdog that stops long kernels"
                            : "by a watchdog that stopped another program or by a fault of the driver",
                   driver::Describe(error)),
            device);
  if (!was_long)
    reset.remedy =
        "The next launch opens the device again. If this recurs, run `java -jar kernlift.jar doctor`, and "
        "update the driver.";
  return reset;
}

Diagnostic DescribeOthersReset(const cl::Error& error, const driver::Device& device) {
  Diagnostic reset =
      Reset("the device was reset because of another kernel: " + driver::Describe(error), device);
  reset.remedy = "See the warning for that kernel. The next launch opens the device again.";
  return reset;
}

Diagnostic DescribeAvoidedReset(const driver::Device& device) {
  return Reset(
      "the launch was not submitted, since a watchdog reset the device when this kernel's work items had no "
      "more to do",
      device);
}

Diagnostic DescribeOutdatedReading() {
  return {.code = codes::kAtomicChanged,
          .stage = Stage::kTransfer,
          .cause =
              "other threads kept changing the volatile fields or atomics that the launch reads, or the "
              "fields beside them, and a device works on a copy of one moment",
          .remedy = "Read those values once before the launch, and pass them in plain variables."};
}

Diagnostic DescribeConflict(std::string_view atomic, const driver::Device& device) {
  return {
      .code = codes::kAtomicChanged,
      .stage = Stage::kTransfer,
      .cause = Format(
          "another thread changed {} while the launch was using its values, and a device works on a copy",
          atomic),
      .remedy =
          "Give the launch an atomic of its own. For tickets, reserve a range with one getAndAdd before the "
          "launch.",
      .device = device.description};
}

Diagnostic DescribeLoss(const std::vector<std::string>& arrays, const driver::Device& device) {
  return {
      .code = codes::kArraysLost,
      .stage = Stage::kTransfer,
      .cause = Format("the device failed while it held the only current contents of {}; Java has older or "
                      "partly updated values",
                      Join(arrays, ", ")),
      .remedy =
          "Fill those arrays again and repeat the work. In explicit mode, call get() at points that "
          "you could restart from.",
      .device = device.description};
}

bool IsLasting(const Diagnostic& failure) {
  constexpr std::array kLasting{codes::kBuildFailed,  codes::kNoSuchKernel, codes::kDeviceFailed,
                                codes::kNeedsDoubles, codes::kNeedsAtomics, codes::kNeedsVersion,
                                codes::kNeedsLongs};
  return std::ranges::find(kLasting, failure.code) != kLasting.end();
}

}  // namespace kernlift::runtime
