#include <gtest/gtest.h>

#include <csignal>
#include <optional>
#include <thread>

#include "native/driver/errors.h"
#include "native/driver/opencl_c.h"
#include "native/driver/signal_guard.h"

namespace kernlift::driver {
namespace {

#ifndef _WIN32

using Handler = void (*)(int);

void DriversHandler(int /*signal*/) {}

Handler HandlerOf(int signal) {
  struct sigaction action {};
  sigaction(signal, nullptr, &action);
  return action.sa_handler;
}

void Replace(int signal) { ASSERT_NE(std::signal(signal, DriversHandler), SIG_ERR); }

TEST(SignalGuard, PutsHandlersBack) {
  const Handler usual = HandlerOf(SIGFPE);
  {
    const SignalGuard guard;
    Replace(SIGFPE);
  }
  EXPECT_EQ(HandlerOf(SIGFPE), usual);
}

TEST(SignalGuard, DoesNotKeepWhatAnOverlappingGuardSaw) {
  const Handler usual = HandlerOf(SIGFPE);
  std::optional<SignalGuard> first(std::in_place);
  Replace(SIGFPE);
  std::optional<SignalGuard> second;
  std::thread([&] { second.emplace(); }).join();
  first.reset();
  EXPECT_EQ(HandlerOf(SIGFPE), usual);
  Replace(SIGFPE);
  second.reset();
  EXPECT_EQ(HandlerOf(SIGFPE), usual);
}

TEST(SignalGuard, KeepsWhatTheProgramSetBetweenGuards) {
  const Handler usual = HandlerOf(SIGUSR1);
  { const SignalGuard guard; }
  Replace(SIGUSR1);
  { const SignalGuard guard; }
  EXPECT_EQ(std::signal(SIGUSR1, usual), &DriversHandler);
}

#endif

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
