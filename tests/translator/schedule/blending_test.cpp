// Lanes may put back only the elements that are their own, and within what the launch may write.

#include <gmock/gmock.h>

#include "tests/translator/kernels/sketch.h"
#include "tests/translator/schedule/harness.h"

namespace kernlift::testing {
namespace {

constexpr int32_t kWidth = 203;
constexpr int32_t kHeight = 101;

using Guard = std::function<Expr(Sketch&)>;

// Items that pass the test, and whose input is odd, store to their place in rows of that `pitch`.
Trial Marks(int32_t pitch, const Guard& test, Primitive element = Primitive::kInt) {
  Sketch k({kWidth, kHeight});
  const auto in = k.Array("in", Primitive::kInt, int64_t{kWidth} * kHeight);
  const auto out = k.Array("out", element, int64_t{pitch} * kHeight);
  k.When(test(k), [&] {
    const Expr value = k.Load(in, (k.Id(1) * kWidth) + k.Id(0));
    k.When(0 < (value & 1),
           [&] { k.Store(out, (k.Id(1) * k.Scalar(pitch)) + k.Id(0), (value * value) ^ 9); });
  });
  Ints ints;
  for (int32_t i = 0; i < kWidth * kHeight; ++i) ints[in].push_back(i * i % 1013);
  return {k.Finish(), k.facts, ints};
}

Guard Before(int32_t column) {
  return [column](Sketch& k) { return k.Id(0) < k.Scalar(column); };
}

bool Blends(const Trial& trial) {
  ExpectSame(trial, {Cpu()}, "vectorisation");
  return HasStep(trial.Plan(Cpu()), "blend");
}

TEST(Edges, LanesThatSkipAStoreKeepTheirElements) {
  EXPECT_TRUE(Blends(Marks(kWidth, Before(kWidth))));
  EXPECT_TRUE(Blends(Marks(kWidth, Before(kWidth), Primitive::kByte)));
}

TEST(Blending, AppliesWithinAGuard) { EXPECT_TRUE(Blends(Marks(190, Before(190)))); }

TEST(Blending, LeavesAloneWhatIsAnotherItems) {
  Sketch k({kWidth, kHeight});
  const auto out = k.Array("out", Primitive::kInt, int64_t{kWidth} * kHeight);
  // The places of the items beyond the diagonal are in the next row.
  k.When(k.Id(0) < k.Id(1) + 1,
         [&] { k.Store(out, (k.Id(1) * kHeight) + k.Id(0), (k.Id(0) * k.Id(0)) ^ 9); });
  EXPECT_FALSE(Blends({k.Finish(), k.facts}));
}

TEST(Blending, StaysWithinTheElementsThatMayBeWritten) {
  EXPECT_FALSE(Blends(Marks(kWidth, [](Sketch& k) { return k.Id(0) < k.Id(1); })));
}

}  // namespace
}  // namespace kernlift::testing
