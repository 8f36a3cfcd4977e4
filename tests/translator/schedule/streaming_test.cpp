// A CPU stores large outputs past its caches, but only those that it fills in long runs.

#include <gmock/gmock.h>

#include "tests/translator/kernels/sketch.h"
#include "tests/translator/schedule/harness.h"

namespace kernlift::testing {
namespace {

constexpr int32_t kLarge = 5'000'011;

bool IsStreamed(const Trial& trial, const Target& device = Cpu()) {
  return trial.Explain(device).find("streamed stores: applied") != std::string::npos;
}

// Each row of `out` is twice that of `in`, and starts `shift` elements into the array.
Trial Doubling(Primitive element, std::array<int32_t, 2> size, int32_t shift = 0) {
  Sketch k({size[0], size[1]});
  const int64_t items = int64_t{size[0]} * size[1];
  const auto in = k.Array("in", element, items);
  const Expr place = k.Id(1) * size[0] + k.Id(0);
  const Expr value = k.Load(in, place);
  k.Store(k.Array("out", element, items + shift), place + shift, value + value);
  return {k.Finish(), k.facts};
}

TEST(Streaming, LeavesThePlainKernelsBytesAtAnyAlignment) {
  for (const Trial& trial :
       {Doubling(Primitive::kInt, {kLarge, 1}), Doubling(Primitive::kInt, {kLarge, 1}, 1),
        Doubling(Primitive::kLong, {2047, 1201})}) {
    ASSERT_TRUE(IsStreamed(trial)) << trial.Explain(Cpu());
    EXPECT_TRUE(trial.Run(trial.Plan(Cpu()), Cpu()).buffers == trial.RunPlain().buffers);
  }
}

TEST(Streaming, IsOnlyForDataThatACpusCacheCannotHold) {
  Target roomy = Cpu();
  roomy.cache_bytes = 256 << 20;
  EXPECT_TRUE(IsStreamed(Saxpy(kLarge)));
  EXPECT_FALSE(IsStreamed(Saxpy(kLarge), roomy));
  EXPECT_FALSE(IsStreamed(Saxpy(kLarge), Gpu()));
  EXPECT_FALSE(IsStreamed(Saxpy(kLarge / 4)));
}

TEST(Streaming, SparesShortRowsAndArraysThatAreRead) {
  EXPECT_FALSE(IsStreamed(Doubling(Primitive::kInt, {48, 110'000})));
  Sketch k({2 * kLarge});
  const auto both = k.Array("both", Primitive::kInt, int64_t{2} * kLarge);
  k.Store(both, k.Id(), k.Load(both, k.Id()) * 3);
  EXPECT_FALSE(IsStreamed(Trial(k.Finish(), k.facts)));
}

TEST(Streaming, SparesAGather) {
  Sketch k({kLarge});
  const Expr place = k.Load(k.Array("places", Primitive::kInt, kLarge), k.Id()) & ((1 << 22) - 1);
  k.Store(k.Array("out", Primitive::kInt, kLarge), k.Id(),
          k.Load(k.Array("table", Primitive::kInt, 1 << 22), place));
  EXPECT_FALSE(IsStreamed(Trial(k.Finish(), k.facts)));
}

}  // namespace
}  // namespace kernlift::testing
