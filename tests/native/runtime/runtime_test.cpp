#include <gtest/gtest.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <filesystem>
#include <fstream>
#include <numeric>
#include <span>
#include <stdexcept>
#include <thread>

#include "native/os/os.h"
#include "native/runtime/base/large_stack.h"
#include "native/runtime/base/workers.h"
#include "native/runtime/compile/binary_cache.h"
#include "native/runtime/compile/build_log.h"

namespace kernlift::runtime {
namespace {

namespace fs = std::filesystem;

TEST(MapLog, NamesTheJavaBehindEachCompilersLines) {
  const Source source{.lines = {{}, {"a.K", "run", "K.java", 7}, {"a.K", "step", "K.java", 9}}};
  const MappedLog log = MapLog(
      "C:/t/x.cl:3:1: warning: odd\n1:2:5: Error: bad\n\"x.cl\", line 3: error: worse\n"
      "<kernel>:1:1: note\n<kernel>:99999999999999999999999:1: x\n<kernel>:4:1: y\n",
      source);
  EXPECT_EQ(log.text,
            "C:/t/x.cl:3:1: warning: odd\n    from a.K.step(K.java:9)\n"
            "1:2:5: Error: bad\n    from a.K.run(K.java:7)\n"
            "\"x.cl\", line 3: error: worse\n    from a.K.step(K.java:9)\n"
            "<kernel>:1:1: note\n<kernel>:99999999999999999999999:1: x\n<kernel>:4:1: y");
  EXPECT_EQ(log.first_error, "1:2:5: Error: bad");
  EXPECT_EQ(log.path, std::vector{source.lines[1]});
}

size_t Descend(size_t levels, const std::function<void()>& bottom) {
  std::array<volatile char, 1024> frame{};
  if (levels > 0) return Descend(levels - 1, bottom) + 1 + frame[0];
  bottom();
  return 0;
}

TEST(LargeStack, OutgrowsTheThreadsOwnAndCallsBackOnIt) {
  const char here = 0;
  ptrdiff_t distance = 0;
  LargeStack::Run([&](LargeStack& stack) {
    const size_t levels = 20'000;
    const auto look = [&] {
      const char there = 0;
      distance = &here - &there;
    };
    EXPECT_EQ(Descend(levels, [&] { stack.OnOwnStack(look); }), levels);
  });
  EXPECT_GT(distance, 0);
  EXPECT_LT(distance, 1 << 16);
}

TEST(LargeStack, PassesExceptionsBothWays) {
  const auto fail = [](LargeStack& stack) { stack.OnOwnStack([] { throw std::range_error("inner"); }); };
  EXPECT_THROW(LargeStack::Run(fail), std::range_error);
}

TEST(ParallelCopy, CopiesExactlyWhileOtherThreadsDo) {
  std::vector<uint32_t> from((3 << 20) + 5);
  std::iota(from.begin(), from.end(), 1);
  std::array<std::vector<uint32_t>, 3> copies;
  {
    std::vector<std::jthread> threads;
    for (std::vector<uint32_t>& to : copies) {
      to.resize(from.size() + 1);
      threads.emplace_back([&] { ParallelCopy(to.data(), from.data(), std::span(from).size_bytes()); });
    }
  }
  from.push_back(0);
  for (const std::vector<uint32_t>& to : copies) EXPECT_TRUE(to == from);
}

TEST(ForEachPiece, PassesOnAnExceptionAndWorksAfterwards) {
  constexpr Span kSpan{3, 5'000'001};
  const auto fail = [](Span piece) {
    if (piece.end == kSpan.end) throw std::range_error("last");
  };
  EXPECT_THROW(ForEachPiece(kSpan, 4, fail), std::range_error);
  std::atomic<int64_t> elements = 0;
  ForEachPiece(kSpan, 4, [&](Span piece) { elements += LengthOf(piece); });
  EXPECT_EQ(elements, LengthOf(kSpan));
}

class BinaryCacheTest : public testing::Test {
 protected:
  void TearDown() override { fs::remove_all(folder); }
  fs::path OnlyFile() const { return fs::directory_iterator(folder)->path(); }

  const fs::path folder = fs::temp_directory_path() / ("kernlift-cache-test-" + std::to_string(getpid()));
  const BinaryCache cache{folder.string(), 1000};
};

TEST_F(BinaryCacheTest, KeepsBytesPrivatelyUnderTheirKey) {
  const std::string binary("\0\n\xff", 3);
  cache.Store("key", binary);
  EXPECT_EQ(cache.Load("key"), binary);
  EXPECT_EQ(cache.Load("other"), std::nullopt);
  if (os::kSystem == os::System::kWindows) return;  // It has no such bits.
  EXPECT_EQ(fs::status(folder).permissions(), fs::perms::owner_all);
  EXPECT_EQ(fs::status(OnlyFile()).permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST_F(BinaryCacheTest, ADamagedEntryIsAMissUntilItIsReplaced) {
  cache.Store("key", "binary");
  const auto size = static_cast<std::streamoff>(fs::file_size(OnlyFile()));
  for (std::streamoff at = 0; at < size; ++at) {
    std::fstream(OnlyFile(), std::ios::in | std::ios::out | std::ios::binary).seekp(at).put('?');
    EXPECT_EQ(cache.Load("key"), std::nullopt) << at;
    fs::resize_file(OnlyFile(), static_cast<uintmax_t>(at));
    EXPECT_EQ(cache.Load("key"), std::nullopt) << at;
    cache.Store("key", "binary");
    EXPECT_EQ(cache.Load("key"), "binary");
  }
}

TEST_F(BinaryCacheTest, DropsTheLongestUnusedAndNothingElse) {
  cache.Store("used", std::string(400, 'u'));
  cache.Store("unused", std::string(400, 'n'));
  std::ofstream(folder / "notes.txt") << std::string(5000, 'x');
  for (const auto& file : fs::directory_iterator(folder)) {
    fs::last_write_time(file, fs::file_time_type::clock::now() - std::chrono::hours(1));
  }
  EXPECT_TRUE(cache.Load("used"));
  cache.Store("new", std::string(400, 'w'));
  EXPECT_TRUE(cache.Load("used") && cache.Load("new") && fs::exists(folder / "notes.txt"));
  EXPECT_FALSE(cache.Load("unused"));
}

TEST_F(BinaryCacheTest, IgnoresAFolderThatOthersCanWriteOrThatCannotExist) {
  cache.Store("key", "binary");
  const BinaryCache below_a_file((OnlyFile() / "cache").string());
  below_a_file.Store("key", "binary");
  EXPECT_FALSE(below_a_file.Load("key"));
  if (os::kSystem == os::System::kWindows) return;
  fs::permissions(folder, fs::perms::all);
  EXPECT_FALSE(cache.Load("key") || cache.IsWritable() || BinaryCache("").IsWritable());
}

TEST_F(BinaryCacheTest, WritersNeverShowAReaderHalfAnEntry) {
  std::vector<std::jthread> writers;
  for (const char letter : {'a', 'b', 'c'}) {
    writers.emplace_back([this, letter] {
      const BinaryCache own(folder.string());
      for (int round = 0; round < 50; ++round) {
        own.Store("key", std::string(300, letter));
        const std::string seen = own.Load("key").value_or("missing");
        EXPECT_EQ(seen, std::string(300, seen[0]));
      }
    });
  }
}

}  // namespace
}  // namespace kernlift::runtime
