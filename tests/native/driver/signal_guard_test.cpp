#include "native/driver/signal_guard.h"

#include <gtest/gtest.h>

#include "native/os/imports.h"

#ifdef KERNLIFT_REDIRECTS_IMPORTS

#include <dlfcn.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <thread>

#include "native/driver/host.h"
#include "native/os/os.h"

namespace kernlift::driver {
namespace {

namespace fs = std::filesystem;

using Handler = void (*)(int);
using Take = int (*)(int signal, decltype(&sigaction) setter);
using Open = void* (*)(const char* name, const char* function);

Handler HandlerOf(int signal) {
  struct sigaction action {};
  sigaction(signal, nullptr, &action);
  return action.sa_handler;
}

void ProgramsHandler(int /*signal*/) {}

/// Opens a driver. Passing `&sigaction` to a library's `Take` goes round the shield.
class SignalGuardTest : public testing::Test {
 protected:
  void SetUp() override {
    folder = os::WritePrivateFile(os::TemporaryFolders().at(0) + "/kernlift-signals-", "", "");
    ASSERT_TRUE(fs::remove(folder) && fs::create_directory(folder));
    std::string error;
    void* driver = os::OpenLibrary(NewCopy("driver"), error);
    ASSERT_NE(driver, nullptr) << error;
    take = reinterpret_cast<Take>(os::FindSymbol(driver, "Take"));
    open = reinterpret_cast<Open>(os::FindSymbol(driver, "Open"));
    for (const int signal : {SIGUSR1, SIGUSR2, SIGFPE}) ASSERT_NE(std::signal(signal, SIG_DFL), SIG_ERR);
  }
  void TearDown() override { fs::remove_all(folder); }

  /// Its name is new to the process.
  std::string NewCopy(const std::string& role) const {
    std::string copy = folder + "/" + FileName(folder) + "-" + role + ".so";
    fs::copy_file(KERNLIFT_SIGNAL_TAKER, copy);
    return copy;
  }

  std::string folder;
  Take take = nullptr;
  Open open = nullptr;
};

TEST_F(SignalGuardTest, KeepsADriverFromChangingHandlers) {
  {
    const SignalGuard guard;
    EXPECT_EQ(take(SIGFPE, nullptr), 0);
    EXPECT_EQ(HandlerOf(SIGFPE), SIG_DFL);
  }
  take(SIGFPE, nullptr);
  EXPECT_NE(HandlerOf(SIGFPE), SIG_DFL);
}

TEST_F(SignalGuardTest, DoesNotKeepWhatAnOverlappingGuardSaw) {
  std::optional<SignalGuard> first(std::in_place);
  take(SIGUSR1, &sigaction);
  EXPECT_NE(HandlerOf(SIGUSR1), SIG_DFL);
  std::optional<SignalGuard> second;
  std::thread([&] { second.emplace(); }).join();
  first.reset();
  EXPECT_EQ(HandlerOf(SIGUSR1), SIG_DFL);
  take(SIGUSR1, &sigaction);
  second.reset();
  EXPECT_EQ(HandlerOf(SIGUSR1), SIG_DFL);
}

TEST_F(SignalGuardTest, ShieldsWhatADriverOpensLaterAndLetsItFindThat) {
  const SignalGuard guard;
  const std::string compiler = NewCopy("compiler");
  // A bare name is found only through the driver's own RUNPATH, which a sanitizer's `dlopen` ignores.
  const std::string name = KERNLIFT_IS_SANITIZED ? compiler : FileName(compiler);
  const auto open_next = reinterpret_cast<Open>(open(name.c_str(), "Open"));
  ASSERT_NE(open_next, nullptr);
  reinterpret_cast<Take>(open_next(NewCopy("back-end").c_str(), "Take"))(SIGUSR1, nullptr);
  EXPECT_EQ(HandlerOf(SIGUSR1), SIG_DFL);
}

// NOLINTBEGIN(concurrency-mt-unsafe): the test has one thread.
TEST_F(SignalGuardTest, RemovesWhatSuchALibraryInstallsAsItLoads) {
  {
    const SignalGuard guard;
    setenv("TAKE_SIGNAL_AT_LOAD", "", 1);
    open(NewCopy("compiler").c_str(), nullptr);
    unsetenv("TAKE_SIGNAL_AT_LOAD");
    EXPECT_NE(HandlerOf(SIGUSR2), SIG_DFL);
  }
  EXPECT_EQ(HandlerOf(SIGUSR2), SIG_DFL);
}

TEST_F(SignalGuardTest, ShieldsWhatSuchALibraryOpensAsItLoads) {
  const SignalGuard guard;
  const std::string back_end = NewCopy("back-end");
  setenv("OPEN_AT_LOAD", back_end.c_str(), 1);
  open(NewCopy("compiler").c_str(), "Take");
  reinterpret_cast<Take>(dlsym(dlopen(back_end.c_str(), RTLD_NOW | RTLD_NOLOAD), "Take"))(SIGUSR1, nullptr);
  EXPECT_EQ(HandlerOf(SIGUSR1), SIG_DFL);
}
// NOLINTEND(concurrency-mt-unsafe)

TEST_F(SignalGuardTest, KeepsWhatOthersInstallMeanwhile) {
  Handler profilers = nullptr;
  {
    const SignalGuard guard;
    ASSERT_NE(std::signal(SIGUSR1, ProgramsHandler), SIG_ERR);
    ASSERT_NE(std::signal(SIGUSR2, SIG_IGN), SIG_ERR);
    reinterpret_cast<Take>(dlsym(dlopen(NewCopy("profiler").c_str(), RTLD_NOW), "Take"))(SIGFPE, nullptr);
    profilers = HandlerOf(SIGFPE);
    { const SignalGuard inner; }
    take(SIGUSR1, &sigaction);
  }
  EXPECT_EQ(HandlerOf(SIGUSR1), &ProgramsHandler);
  EXPECT_EQ(HandlerOf(SIGUSR2), SIG_IGN);
  EXPECT_NE(profilers, SIG_DFL);
  EXPECT_EQ(HandlerOf(SIGFPE), profilers);
}

}  // namespace
}  // namespace kernlift::driver

#endif
