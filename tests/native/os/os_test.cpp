#include "native/os/os.h"

#include <gtest/gtest.h>

#include <atomic>
#include <filesystem>
#include <thread>

#include "native/driver/discovery.h"
#include "native/driver/host.h"

namespace kernlift::os {
namespace {

namespace fs = std::filesystem;

/// A new folder whose name no single-byte code page can spell.
class OsTest : public testing::Test {
 protected:
  void SetUp() override {
    folder = WritePrivateFile(TemporaryFolders().at(0) + "/kernlift größe 变 ", "", "");
    ASSERT_TRUE(fs::remove(folder) && fs::create_directory(folder));
    fs::permissions(folder, fs::perms::owner_all);
  }
  void TearDown() override {
    std::error_code in_use;  // Windows keeps a library that is loaded.
    fs::remove_all(folder, in_use);
  }

  std::string folder;
};

TEST_F(OsTest, OpensALibraryAndFindsItsFile) {
  const std::string copy = folder + "/" + driver::FileName(KERNLIFT_TEST_LIBRARY);
  fs::copy_file(KERNLIFT_TEST_LIBRARY, copy);
  std::string error;
  void* library = OpenLibrary(copy, error);
  ASSERT_NE(library, nullptr) << error;
  void* answer = FindSymbol(library, "Answer");
  ASSERT_NE(answer, nullptr);
  EXPECT_EQ(reinterpret_cast<int (*)()>(answer)(), 42);
  EXPECT_EQ(FindSymbol(library, "Question"), nullptr);
  EXPECT_EQ(fs::canonical(FileContaining(answer)), fs::canonical(copy));
}

TEST_F(OsTest, NamesALibraryThatItCannotOpen) {
  for (const std::string& file : {folder + "/gone", WritePrivateFile(folder + "/text", ".dll", "no code")}) {
    std::string error;
    EXPECT_EQ(OpenLibrary(file, error), nullptr);
    EXPECT_NE(error.find(file), std::string::npos) << error;
    EXPECT_GT(error.size(), file.size() + 8) << error;
  }
}

TEST_F(OsTest, WritesNewFilesByteForByte) {
  const std::string contents("a\r\n\n\x1a\0z", 7);
  const std::string first = WritePrivateFile(folder + "/draft-", ".bin", contents);
  EXPECT_TRUE(first.starts_with(folder + "/draft-") && first.ends_with(".bin")) << first;
  EXPECT_NE(WritePrivateFile(folder + "/draft-", ".bin", ""), first);
  EXPECT_EQ(driver::ReadStart(first), contents);
  EXPECT_EQ(WritePrivateFile(folder + "/gone/draft-", ".bin", contents), "");
}

TEST_F(OsTest, TellsItsOwnFolderFromWhatIsNone) {
  EXPECT_TRUE(IsPrivateFolder(folder));
  EXPECT_TRUE(MayWriteIn(folder));
  EXPECT_FALSE(IsPrivateFolder(folder + "/gone") || MayWriteIn(folder + "/gone"));
  EXPECT_FALSE(IsPrivateFolder(WritePrivateFile(folder + "/file", "", "")));
}

TEST(Os, ReadsTheEnvironment) {
  EXPECT_NE(Environment("PATH"), "");
  EXPECT_EQ(Environment("KERNLIFT_NO_SUCH_VARIABLE"), "");
  EXPECT_GE(UsableCores(), 1);
  EXPECT_LE(UsableCores(), std::thread::hardware_concurrency());
}

TEST(Os, RunsTwoCallsAtOnce) {
  std::atomic<int> arrived = 0;
  const auto meet = [&] {
    for (++arrived; arrived < 2;) std::this_thread::yield();
  };
  RunSideBySide(1 << 20, meet, meet);
  EXPECT_EQ(arrived, 2);
}

TEST(Discovery, SaysThatALibraryIsNotOpenCl) {
  const driver::Discovery& found = driver::DiscoverDevices({.library = KERNLIFT_TEST_LIBRARY});
  EXPECT_TRUE(found.devices.empty());
  EXPECT_TRUE(found.diagnostics.at(0).cause.ends_with("is not an OpenCL library"));
}

TEST(Pages, AreAlignedAndWritableOrElseRefused) {
  constexpr size_t kBytes = size_t{3} << 20;
  auto* memory = static_cast<char*>(AllocatePages(kBytes));
  ASSERT_NE(memory, nullptr);
  EXPECT_EQ(reinterpret_cast<uintptr_t>(memory) % 4096, 0U);
  memory[kBytes - 1] = 7;
  EXPECT_EQ(memory[0] + memory[kBytes - 1], 7);
  FreePages(memory, kBytes);
  EXPECT_EQ(AllocatePages(SIZE_MAX - 4095), nullptr);
}

TEST(Stack, HasAboutItsSizeLeftOnANewThread) {
  // Thread-local data takes its room from the stack, and TSan has 800 KB of it.
  for (const size_t bytes : {size_t{4} << 20, size_t{64} << 20}) {
    size_t left = 0;
    RunSideBySide(
        bytes, [&] { left = FreeStackBytes(); }, [] {});
    EXPECT_GT(left, bytes / 2);
    EXPECT_LT(left, 2 * bytes);
  }
}

}  // namespace
}  // namespace kernlift::os
