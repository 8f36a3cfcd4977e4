#include <gtest/gtest.h>

#include <cstdlib>

#include "native/driver/errors.h"
#include "native/driver/icd_files.h"
#include "native/driver/opencl_c.h"
#include "native/driver/platform_lister.h"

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

#ifdef KERNLIFT_LIST_CUTTER
// NOLINTBEGIN(concurrency-mt-unsafe): the tests have one thread.
TEST(PlatformLister, LeavesChildProcessesTheWholeListOfDrivers) {
  setenv(kFilenamesVariable, "first.so:second.so", 1);
  const SharedLibrary loader(KERNLIFT_LIST_CUTTER);
  std::vector<cl_platform_id> platforms;
  EXPECT_EQ(PlatformLister(loader).List(platforms), CL_SUCCESS);
  EXPECT_STREQ(std::getenv(kFilenamesVariable), "first.so:second.so");
  unsetenv(kFilenamesVariable);
}
// NOLINTEND(concurrency-mt-unsafe)
#endif

}  // namespace
}  // namespace kernlift::driver
