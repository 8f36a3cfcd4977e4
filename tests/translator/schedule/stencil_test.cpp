// Interiors, unrolled loops and coarsened work items must leave the same bytes as the kernel as it was
// written.

#include <gmock/gmock.h>

#include <set>

#include "tests/translator/kernels/sketch.h"
#include "tests/translator/schedule/harness.h"

namespace kernlift::testing {
namespace {

using ir::Op;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

size_t Occurrences(const std::string& text, const std::string& part) {
  size_t count = 0;
  for (size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

TEST(Edges, ClampedConvolution) {
  ExpectSame(Convolution(67, 35, 1), {Gpu(), Gpu(64), Cpu()}, "border peeling");
}

TEST(Edges, WrappedNeighboursOfALine) {
  Sketch k({71 * 33 - 5});
  const auto in = k.Array("in", Primitive::kByte, 71 * 33);
  const auto out = k.Array("out", Primitive::kByte, 71 * 33);
  const Expr width = k.Scalar(71);
  const Expr height = k.Scalar(33);
  const Expr x = k.Id() % width;
  const Expr y = k.Id() / width;
  const Exprs sum = k.For({.first = -1, .end = 3, .tests_last = true}, {0}, [&](Expr d, const Exprs& state) {
    return Exprs{state[0] * 3 + k.Load(in, (y + d + height) % height * width + (x - d + width * 2) % width)};
  });
  k.When(0 < sum[0], [&] { k.Store(out, k.Id(), sum[0]); });
  ExpectSame({k.Finish(), k.facts}, {Gpu(), Cpu()}, "border peeling");
}

TEST(Stencil, HalvesOfOneArrayTakeTurns) {
  Sketch k({45, 37, 19});
  k.facts.passes = 3;
  const auto grid = k.Array("grid", Primitive::kDouble, 2 * 45 * 37 * 19);
  const Expr row = k.Scalar(45);
  const Expr layer = row * k.Scalar(37);
  const Expr place = k.Id(2) * layer + k.Id(1) * row + k.Id(0);
  const Expr from = (k.Leaf(Op::kPassId) & 1) * layer * 19 + place;
  for (const int dimension : {0, 1, 2}) {
    k.ReturnIf(k.Id(dimension) < 1);
    k.ReturnIf(k.Leaf(Op::kGlobalSize, dimension) - 2 < k.Id(dimension));
  }
  k.Store(grid, ((k.Leaf(Op::kPassId) ^ -1) & 1) * layer * 19 + place,
          k.Load(grid, from + 1) + k.Load(grid, from - 1) * k.Load(grid, from - row) +
              k.Load(grid, from + row) - k.Load(grid, from - layer));
  ExpectSame({k.Finish(), k.facts}, {Gpu(), Cpu()}, "border peeling");
}

TEST(Stencil, OddPassesRunBackwardsIfTheCacheIsTooSmall) {
  ExpectSame(Diffusion(203, 3), {Gpu()}, "alternating passes");
  for (const Trial& trial : {Trial(Diffusion(203, 1)), Trial(Diffusion(64, 3))})
    EXPECT_FALSE(HasStep(trial.Plan(Gpu()), "reverse-odd-passes"));
}

// As `weights[n++]`.
TEST(Stencil, ACounterRunsOnThroughTheInnerLoop) {
  Sketch k({9001});
  const auto in = k.Array("in", Primitive::kInt, 9001 + 40);
  const auto weights = k.Array("weights", Primitive::kInt, 12);
  const auto out = k.Array("out", Primitive::kInt, 9001);
  const Expr reach = k.Scalar(1);
  const Exprs sums = k.For({.end = 4}, {0, 0}, [&](Expr row, const Exprs& above) {
    return k.For({0 - reach, reach, 1, Op::kLe}, above, [&](Expr column, const Exprs& left) {
      return Exprs{left[0] + k.Load(in, k.Id() + row * 10 + column + 1) * k.Load(weights, left[1]),
                   left[1] + 1};
    });
  });
  k.Store(out, k.Id(), sums[0]);
  Trial trial(k.Finish(), k.facts);
  EXPECT_THAT(trial.Explain(Gpu()), HasSubstr("3 of 3 checks cannot fail"));
  ExpectSame(trial, {Gpu()}, "unrolling");
  trial.facts.buffer_lengths[1] = 11;
  EXPECT_THAT(trial.Explain(Gpu()), HasSubstr("2 of 3 checks cannot fail"));
}

// The last items' sums wrap around, and fail the test that all others pass.
TEST(Stencil, AnInteriorEndsWhereASumWrapsAround) {
  Sketch k({20011});
  const auto in = k.Array("in", Primitive::kInt, 20011);
  const auto out = k.Array("out", Primitive::kInt, 20011);
  const Expr high = k.Id() + k.Scalar(INT32_MAX - 20000);
  k.When(k.Id() < high, [&] { k.Store(out, k.Id(), k.Load(in, k.Id()) * 3); });
  ExpectSame({k.Finish(), k.facts}, {Gpu(), Cpu()}, "border peeling");
}

TEST(Stencil, AnItemReadsWhatItHasStored) {
  Sketch k({64, 130});
  const auto in = k.Array("in", Primitive::kInt, 64 * 130);
  const auto out = k.Array("out", Primitive::kInt, 64 * 130);
  const Expr cell = k.Id(1) * k.Scalar(64) + k.Id(0);
  k.Repeat({.end = k.Scalar(3)}, [&](Expr t) {
    k.Store(out, cell, k.Load(out, cell) * 7 + k.Load(in, k.Id(0) * 130 + k.Id(1)) + t);
  });
  ExpectSame({k.Finish(), k.facts}, {Gpu(), Cpu()}, "unrolling");
}

TEST(Stencil, NearestCentre) {
  const Trial trial = NearestCentre(9001, 40, 5);
  ExpectSameAs(trial, "unrolled, specialised, 4 lanes");
  ExpectSame(trial, {Cpu()}, "unrolling");
}

TEST(Stencil, FewWorkItemsUnrollALongLoopFurther) {
  Sketch k({301});
  const auto matrix = k.Array("matrix", Primitive::kFloat, 301 * 203);
  const auto sums = k.Array("sums", Primitive::kFloat, 301);
  const Exprs sum = k.For({.end = k.Scalar(203)}, {k.Convert(0, ir::kF32)}, [&](Expr t, const Exprs& state) {
    return Exprs{state[0] + k.Load(matrix, t * 301 + k.Id())};
  });
  k.Store(sums, k.Id(), sum[0]);
  const Trial trial(k.Finish(), k.facts);
  Target device = Gpu(8);
  device.has_dedicated_local_memory = false;
  EXPECT_THAT(trial.Explain(device), HasSubstr("#pragma unroll 32"));
  ExpectSame(trial, {device}, "unrolling by the driver");
}

TEST(Stencil, CoarsenedRowsShareTheirLoads) {
  // Four rows of 5 x 5 windows cover 8 x 5 pixels, and the item as written has one more load.
  EXPECT_EQ(Occurrences(Trial(Convolution(512, 512, 2)).Explain(Gpu()), "in_["), 8 * 5 + 1);
}

TEST(Stencil, OneVariantServesManyImagesAndOnlyTheFirstIsTiedToARadius) {
  EXPECT_EQ(Trial(Convolution(512, 512, 2)).Plan(Gpu()).schedule,
            Trial(Convolution(1023, 301, 2)).Plan(Gpu()).schedule);
  Trial trial = Convolution(512, 512, 1);
  std::set<std::string> keys;
  for (uint64_t reach = 1; reach <= 15; ++reach) {
    trial.facts.scalars[2] = reach;
    keys.insert(trial.Plan(Gpu()).schedule);
  }
  EXPECT_EQ(keys.size(), 2);
  EXPECT_THAT(trial.Explain(Gpu()),
              HasSubstr("unrolling: not applied: the kernel is launched with too many"));
}

TEST(Stencil, SwitchesAndSmallLaunchesGiveTheirReasons) {
  const Trial trial = Convolution(512, 512, 2);
  EXPECT_THAT(trial.Explain(Gpu(), {.prove_checks = false}),
              HasSubstr("border peeling: not applied: it is switched off"));
  EXPECT_THAT(trial.Explain(Gpu(), {.block = false}),
              HasSubstr("unrolling: not applied: it is switched off"));
  EXPECT_THAT(trial.Explain(Gpu(), {.vectorize = false}),
              AllOf(HasSubstr("thread coarsening: not applied: it is switched off"),
                    HasSubstr("border peeling: applied")));
  EXPECT_FALSE(Trial(Convolution(8, 8, 1)).Plan(Gpu()).is_tuned);
  EXPECT_THAT(Trial(Convolution(128, 128, 2)).Plan(Gpu(132)).global, ElementsAre(128, 128, 1));
}

}  // namespace
}  // namespace kernlift::testing
