#include "translator/support/small_vector.h"

#include <gtest/gtest.h>

namespace kernlift {
namespace {

using Pair = SmallVector<int, 2>;

TEST(SmallVector, KeepsItsItemsAsItOutgrowsItself) {
  Pair items{1, 4};
  const std::vector<int> middle{2, 3};
  items.insert(items.begin() + 1, middle.begin(), middle.end());
  const Pair copy = items;
  items.resize(1);
  items.resize(2);
  EXPECT_EQ(copy, (Pair{1, 2, 3, 4}));
  EXPECT_EQ(items, (Pair{1, 0}));
  items = copy;
  EXPECT_EQ(items.back(), 4);
  items = std::vector<int>{5, 6, 7};
  EXPECT_EQ(items, (Pair{5, 6, 7}));
  items = std::vector<int>{7};
  EXPECT_EQ(items, Pair{7});
  EXPECT_THROW(items.at(1), std::out_of_range);
}

}  // namespace
}  // namespace kernlift
