#include "native/runtime/queue/feeder.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <future>
#include <memory>
#include <numeric>
#include <stdexcept>
#include <vector>

namespace kernlift::runtime {
namespace {

TEST(Feeder, MakesMoreCallsThanItHoldsInOrder) {
  std::vector<int> expected(5000);
  std::iota(expected.begin(), expected.end(), 0);
  std::vector<int> made;
  Feeder feeder;
  for (const int number : expected) feeder.Post([&made, number] { made.push_back(number); });
  std::async(std::launch::async, [&] { feeder.Drain(); }).get();
  EXPECT_EQ(made, expected);
}

TEST(Feeder, WakesForACallThatNobodyWaitsFor) {
  Feeder feeder;
  for (int turn = 0; turn < 3; ++turn) {
    std::promise<std::thread::id> maker;
    feeder.Post([&] { maker.set_value(std::this_thread::get_id()); });
    EXPECT_NE(maker.get_future().get(), std::this_thread::get_id());
    feeder.Drain();
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
}

#ifdef __linux__
TEST(Feeder, HasNoThreadBeforeItsFirstCall) {
  const auto threads = [] {
    return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
  };
  const auto before = threads();
  Feeder feeder;
  feeder.Drain();
  EXPECT_LE(threads(), before);
}
#endif

TEST(Feeder, SkipsTheCallsAfterOneThatThrowsAndStillLetsGoOfThem) {
  const auto made = std::make_shared<int>(0);
  Feeder feeder;
  feeder.Post([made] { ++*made; });
  feeder.Post([] { throw std::runtime_error("refused"); });
  feeder.Post([made] { ++*made; });
  EXPECT_THROW(feeder.Drain(), std::runtime_error);
  EXPECT_FALSE(feeder.Settle());
  EXPECT_THROW(feeder.Drain(), std::runtime_error);
  EXPECT_EQ(*made, 1);
  EXPECT_EQ(made.use_count(), 1);
}

}  // namespace
}  // namespace kernlift::runtime
