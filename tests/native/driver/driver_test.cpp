#include <gtest/gtest.h>

#include "native/driver/errors.h"
#include "native/driver/opencl_c.h"

namespace kernlift::driver {
namespace {

TEST(Errors, AreNamedWithTheirCall) {
  EXPECT_EQ(DescribeFailure("clCreateKernel", CL_INVALID_KERNEL_NAME),
            "clCreateKernel returned CL_INVALID_KERNEL_NAME (-46)");
  EXPECT_EQ(DescribeFailure("clFinish", -9999), "clFinish returned an unknown error (-9999)");
}

TEST(Dispatch, FailsCallsWhenThereIsNoLibrary) {
  cl_int status = CL_SUCCESS;
  EXPECT_EQ(clCreateBuffer(nullptr, 0, 1, nullptr, &status), nullptr);
  EXPECT_EQ(status, CL_INVALID_OPERATION);
  EXPECT_EQ(clFinish(nullptr), CL_INVALID_OPERATION);
}

}  // namespace
}  // namespace kernlift::driver
