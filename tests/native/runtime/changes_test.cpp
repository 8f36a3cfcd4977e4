#include "native/runtime/memory/changes.h"

#include <gtest/gtest.h>

#include <random>
#include <span>

namespace kernlift::runtime {
namespace {

template <typename T>
Versions VersionsOf(int64_t first, const std::vector<T>& twin, const std::vector<T>& results) {
  return {{first, first + std::ssize(twin)},
          sizeof(T),
          std::as_bytes(std::span(twin)).data(),
          std::as_bytes(std::span(results)).data()};
}

template <typename T>
void ExpectExactRunsAndLists(std::mt19937& random) {
  constexpr int32_t kFirst = 77;
  const std::vector<T> twin(1 + random() % 500, 5);
  std::vector<T> results = twin;
  std::vector<int32_t> changed;
  const uint32_t usual_run = 1 + random() % 90;
  bool is_changing = false;
  for (size_t i = 0; i < twin.size(); ++i) {
    is_changing ^= random() % usual_run == 0;
    if (!is_changing) continue;
    results[i] ^= T{1} << random() % (8 * sizeof(T));
    changed.push_back(kFirst + static_cast<int32_t>(i));
  }
  const Versions versions = VersionsOf(kFirst, twin, results);
  std::vector<int32_t> found;
  for (Span run = NextChangedRun(versions, kFirst); !run.empty(); run = NextChangedRun(versions, run.end)) {
    for (int64_t i = run.begin; i < run.end; ++i) found.push_back(static_cast<int32_t>(i));
  }
  EXPECT_EQ(found, changed);
  found.resize(twin.size());
  found.resize(ListChanged(versions, found.data()));
  EXPECT_EQ(found, changed);
}

TEST(Changes, AreExactlyTheElementsThatDiffer) {
  std::mt19937 random(GTEST_FLAG_GET(random_seed));
  for (int round = 0; round < 200; ++round) {
    ExpectExactRunsAndLists<uint8_t>(random);
    ExpectExactRunsAndLists<uint16_t>(random);
    ExpectExactRunsAndLists<uint32_t>(random);
    ExpectExactRunsAndLists<uint64_t>(random);
  }
}

TEST(Changes, TellTheZerosApartAndNotANanFromItself) {
  constexpr float kNan = std::numeric_limits<float>::quiet_NaN();
  const std::vector<float> twin{kNan, 0.0F, 1};
  const std::vector<float> results{kNan, -0.0F, 1};
  EXPECT_EQ(NextChangedRun(VersionsOf(0, twin, results), 0), (Span{1, 2}));
}

TEST(Changes, OfAtomicsKeepTheirSigns) {
  const std::vector<int32_t> twin{-1, 2};
  const std::vector<int32_t> results{INT32_MIN, 2};
  const std::vector<Change> changes = ListChanges(VersionsOf(9, twin, results));
  ASSERT_EQ(changes.size(), 1);
  EXPECT_EQ(changes[0].index, 9);
  EXPECT_EQ(changes[0].before, -1);
  EXPECT_EQ(changes[0].after, INT32_MIN);
}

}  // namespace
}  // namespace kernlift::runtime
