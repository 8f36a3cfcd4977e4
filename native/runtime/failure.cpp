#include "native/runtime/failure.h"

#include <algorithm>
#include <array>

#include "native/runtime/codes.h"
#include "translator/api/codes.h"
#include "translator/support/format.h"

namespace kernlift::runtime {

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
          device.limits.memory_bytes >> 20);
      break;
    case CL_INVALID_WORK_GROUP_SIZE:
    case CL_INVALID_WORK_ITEM_SIZE:
    case CL_INVALID_GLOBAL_WORK_SIZE:
      failure.code = codes::kGroupRejected;
      failure.remedy = "Create the Range with a smaller group size, or with none.";
      break;
    default:
      failure.code = codes::kDeviceFailed;
      failure.remedy = "Run `java -jar kernlift.jar doctor` to test the device, and update its driver.";
  }
  return failure;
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
