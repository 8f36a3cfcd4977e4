#include "native/runtime/base/span_set.h"

#include <gtest/gtest.h>

namespace kernlift::runtime {
namespace {

TEST(SpanSet, JoinsWhatTouchesAndKeepsGaps) {
  SpanSet set;
  for (const Span span : {Span{20, 30}, Span{0, 5}, Span{40, 41}, Span{7, 7}, Span{5, 6}, Span{22, 23}})
    set.Add(span);
  EXPECT_EQ(set.spans(), (std::vector<Span>{{0, 6}, {20, 30}, {40, 41}}));
  EXPECT_TRUE(set.Contains({20, 30}));
  EXPECT_FALSE(set.Contains({5, 21}));
  set.Add({10, 40});
  EXPECT_EQ(set.spans(), (std::vector<Span>{{0, 6}, {10, 41}}));
}

}  // namespace
}  // namespace kernlift::runtime
