#include "translator/support/recent_cache.h"

#include <gmock/gmock.h>

namespace kernlift {
namespace {

using ::testing::ElementsAre;
using ::testing::Pointee;

void Fill(RecentCache<int>& cache, int count) {
  for (int i = 1; i <= count; ++i) cache.Put(std::make_shared<const int>(i));
}

TEST(RecentCache, DropsTheEntryThatWasUsedLongestAgo) {
  RecentCache<int> cache(3);
  Fill(cache, 3);
  EXPECT_THAT(cache.Find([](const auto& entry) { return *entry == 1; }), Pointee(1));
  cache.Put(std::make_shared<const int>(4));
  EXPECT_THAT(*cache.All(), ElementsAre(Pointee(4), Pointee(1), Pointee(3)));
  EXPECT_EQ(cache.Find([](const auto& entry) { return *entry == 2; }), nullptr);
}

TEST(RecentCache, ATestMayChangeTheCacheThatItSearches) {
  RecentCache<int> cache(3);
  Fill(cache, 3);
  const auto found = cache.Find([&](const auto& entry) {
    cache.RemoveIf([](const auto& other) { return *other != 2; });
    return *entry == 1;
  });
  EXPECT_THAT(found, Pointee(1));
  EXPECT_THAT(*cache.All(), ElementsAre(Pointee(1), Pointee(2)));
}

}  // namespace
}  // namespace kernlift
