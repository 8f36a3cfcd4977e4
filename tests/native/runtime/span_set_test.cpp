#include "translator/types/span_set.h"

#include <gtest/gtest.h>

#include <random>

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

TEST(SpanSet, AgreesWithASetOfElements) {
  constexpr int64_t kLength = 24;
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the test is seeded.
  SpanSet set;
  std::vector<bool> has(kLength);
  const auto draw = [&] {
    const auto begin = static_cast<int64_t>(random() % kLength);
    return Span{begin, std::min<int64_t>(kLength, begin + static_cast<int64_t>(random() % 8))};
  };
  for (int step = 0; step < 2000; ++step) {
    const Span changed = draw();
    const bool adds = random() % 2 == 0;
    adds ? set.Add(changed) : set.Remove(changed);
    std::fill(has.begin() + changed.begin, has.begin() + changed.end, adds);

    const Span asked = draw();
    SpanSet missing;
    for (int64_t i = asked.begin; i < asked.end; ++i) missing.Add(has[i] ? Span{} : Span{i, i + 1});
    ASSERT_EQ(set.GapsIn(asked), missing.spans()) << step;
    ASSERT_EQ(set.Meets(asked), !missing.Contains(asked)) << step;
  }
}

}  // namespace
}  // namespace kernlift::runtime
