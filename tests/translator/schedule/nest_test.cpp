// Natural spellings of a loop nest reach a tile, and leave the same bytes as the kernel as written.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstring>
#include <set>

#include "tests/translator/kernels/nests.h"
#include "tests/translator/kernels/sketch.h"
#include "tests/translator/schedule/harness.h"

namespace kernlift::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

double EstimateFor(const Trial& trial, const Target& device) {
  return trial.Choose(device).chosen().estimate.microseconds;
}

TEST(Nests, SpellingsOfAProductAreEstimatedNearThePlainOne) {
  for (const auto& [device, side] : {std::pair{Gpu(132), 2048}, {Cpu(), 512}}) {
    const double plain = EstimateFor(Product({side, side, side}), device);
    EXPECT_LT(EstimateFor(RowByRowProduct(side), device), 1.5 * plain);
    EXPECT_LT(EstimateFor(NearestRow(side, side), device), 1.5 * 1.5 * plain);
    EXPECT_LT(EstimateFor(GatedProduct(side, side, side), device), 1.5 * 2 * plain);
    EXPECT_LT(EstimateFor(GatedProduct(side, side, side - 1), device), 1.5 * 2 * plain);
    EXPECT_LT(EstimateFor(BlockedProduct(side, side / 32, 32, false), device), 2 * plain);
    EXPECT_LT(EstimateFor(BlockedProduct(side, side / 32, 32, true), device), 5 * plain);
  }
}

TEST(Edges, ASearchGetsItsDistancesFromAnotherKernel) {
  ExpectSame(NearestRow(37, 53), {Gpu(8), Cpu()}, "loop distribution");
}

TEST(Nests, TwoProductsAreFused) { ExpectSame(GatedProduct(37, 153, 153), {Gpu(), Cpu()}, "loop fusion"); }

TEST(Nests, AProductInTheOrderIkjIsUnnested) {
  ExpectSame(RowByRowProduct(75), {Gpu(8), Cpu()}, "unnesting");
}

TEST(Nests, BlocksAreFlattened) {
  ExpectSame(BlockedProduct(37, 5, 32, true), {Gpu(8), Cpu()}, "loop flattening");
  ExpectSame(BlockedProduct(37, 7, 13, false), {Cpu()}, "loop flattening");
}

TEST(Nests, IntegerSumsAndMaximaOfFewLongRowsAreSplit) {
  ExpectSame(RowStatistics(3, 100003, Primitive::kInt), {Gpu(132), Cpu()}, "split reductions");
  EXPECT_LT(EstimateFor(RowStatistics(16, 1 << 20, Primitive::kInt), Gpu(132)), 100);
  EXPECT_LT(EstimateFor(RowStatistics(1, 1 << 24, Primitive::kInt), Gpu(132)), 100);
  EXPECT_LT(EstimateFor(RowSumInMemory(16, 1 << 20), Gpu(132)), 100);
}

TEST(Nests, AFloatSumIsSplitOnlyIfItMayBeReordered) {
  const Trial trial = RowStatistics(2, 1000003, Primitive::kFloat);
  EXPECT_THAT(trial.Explain(Gpu(132), {.fast_math = true}),
              HasSubstr("(K.java:41) sums floats, which keep Java's order"));
  const LaunchPlan plan = trial.Plan(Gpu(132), {.fast_math = true, .reorder = true});
  ASSERT_TRUE(HasStep(plan, "split"));
  const auto floats = [](const Effects& effects) {
    std::array<float, 4> values{};
    std::memcpy(values.data(), effects.buffers.at(1).data(), sizeof values);
    return values;
  };
  const auto expected = floats(trial.RunPlain());
  const auto actual = floats(trial.Run(plan, Gpu(132)));
  EXPECT_THAT(actual, ::testing::Pointwise(::testing::FloatNear(0.5F), expected));
  EXPECT_NE(actual, expected);
  EXPECT_EQ(actual[1], expected[1]);
}

TEST(Nests, AnElementThatIsScaledBeforeItsSumIsTiled) {
  constexpr int32_t kSide = 45;
  Sketch k({kSide, kSide});
  const auto a = k.Array("a", Primitive::kFloat, int64_t{kSide} * kSide);
  const auto c = k.Array("c", Primitive::kFloat, int64_t{kSide} * kSide);
  const Expr n = k.Scalar(kSide);
  const Expr own = k.Id(1) * n + k.Id(0);
  k.Store(c, own, k.Load(c, own) * 3);
  k.Repeat({.end = n}, [&](Expr t) {
    k.Store(c, own, k.Load(c, own) + k.Load(a, k.Id(1) * n + t) * k.Load(a, k.Id(0) * n + t));
  });
  ExpectSame({k.Finish(), k.facts}, {Gpu(8), Cpu()}, "tiling");
}

TEST(Nests, TheMaskedHalfOfAProductCostsNothing) {
  constexpr int32_t kSide = 4096;
  Sketch k({kSide, kSide});
  const auto a = k.Array("a", Primitive::kFloat, int64_t{kSide} * kSide);
  const auto c = k.Array("c", Primitive::kFloat, int64_t{kSide} * kSide);
  const Expr n = k.Scalar(kSide);
  k.ReturnIf(k.Id(1) < k.Id(0));
  const Exprs sum = k.For({.end = n}, {k.Convert(0, ir::kF32)}, [&](Expr t, const Exprs& state) {
    return Exprs{state[0] + k.Load(a, k.Id(1) * n + t) * k.Load(a, k.Id(0) * n + t)};
  });
  k.Store(c, k.Id(1) * n + k.Id(0), sum[0]);
  EXPECT_LT(EstimateFor({k.Finish(), k.facts}, Gpu(132)),
            0.7 * EstimateFor(Product({kSide, kSide, kSide}), Gpu(132)));
}

// Vertex 7 has most of the edges, and some others have a few hundred or none.
struct OnASkewedGraph : Trial {
  static constexpr int32_t kVertices = 300;

  static std::vector<int32_t> Starts() {
    std::vector<int32_t> starts{0};
    for (int32_t vertex = 0; vertex < kVertices; ++vertex)
      starts.push_back(starts.back() + (vertex == 7 ? 2500 : vertex % 41 == 0 ? 65 + vertex : vertex % 5));
    return starts;
  }

  explicit OnASkewedGraph(Problem (*kernel)(int32_t, int32_t)) : Trial(kernel(kVertices, Starts().back())) {
    ints[kStarts] = Starts();
    for (int32_t edge = 0; edge < ints[kStarts].back(); ++edge)
      ints[kTargets].push_back(edge * 7919 % kVertices);
  }
};

TEST(Edges, LongRowsAreSummedInTheirOrder) {
  ExpectSame(OnASkewedGraph(NeighbourSums), {Gpu()}, "balanced rows");
}

TEST(Nests, AFaultInTheMiddleOfALongRowIsItsItems) {
  OnASkewedGraph trial(NeighbourSums);
  trial.ints[kTargets].at(1500) = -1;
  ExpectSame(trial, {Gpu()}, "balanced rows", "line 41 of item 7, 0, 0");
}

// Each item folds the values of its neighbours into a total that starts from its own, and finds their
// maximum.
template <Primitive kElement>
Problem NeighbourTotals(int32_t vertices, int32_t edges) {
  Sketch k({vertices});
  k.Array("starts", Primitive::kInt, vertices + 1);
  k.Array("targets", Primitive::kInt, edges);
  const auto out = k.Array("out", kElement, int64_t{2} * vertices);
  const auto weights = k.Array("weights", Primitive::kByte, vertices);
  const auto value_of = [&](Expr vertex) { return k.Convert(k.Load(weights, vertex), ir::TypeOf(kElement)); };
  const Expr own = value_of(k.Id());
  const Exprs found = k.For({.first = k.Load(kStarts, k.Id()), .end = k.Load(kStarts, k.Id() + 1)},
                            {own, own}, [&](Expr edge, const Exprs& state) {
                              k.AtLine(kLine);
                              const Expr value = value_of(k.Load(kTargets, edge));
                              return Exprs{state[0] - value, Apply(ir::Op::kMax, state[1], value)};
                            });
  for (const int32_t i : {0, 1}) k.Store(out, k.Id() * 2 + i, found[i]);
  return {k.Finish(), k.facts};
}

TEST(Edges, RunsOfIntegersAreFoldedWhereTheyAreComputed) {
  OnASkewedGraph trial(NeighbourTotals<Primitive::kLong>);
  EXPECT_TRUE(HasStep(trial.Plan(Gpu()), "balance", "partial"));
  ExpectSame(trial, {Gpu()}, "balanced rows");
  trial.ints[kTargets].at(1500) = -1;
  ExpectSame(trial, {Gpu()}, "balanced rows", "line 41 of item 7, 0, 0");
}

// The terms are small integers, so every order gives the same sum.
TEST(Nests, RunsOfFloatsAreFoldedOnlyIfTheUserAllowsIt) {
  const OnASkewedGraph trial(NeighbourTotals<Primitive::kFloat>);
  EXPECT_FALSE(HasStep(trial.Plan(Gpu()), "balance", "partial"));
  Options options;
  options.reorder = true;
  const LaunchPlan plan = trial.Plan(Gpu(), options);
  EXPECT_TRUE(HasStep(plan, "balance", "partial"));
  EXPECT_TRUE(trial.Run(plan, Gpu()).buffers == trial.RunPlain().buffers);
}

TEST(Nests, ShortRowsRunFewerIterationsAhead) {
  EXPECT_TRUE(HasStep(Trial(NeighbourSums(9000, 63000)).Plan(Gpu()), "speculate", "iterations=8"));
  EXPECT_TRUE(HasStep(Trial(NeighbourSums(9000, 270000)).Plan(Gpu()), "speculate", "iterations=16"));
}

TEST(Edges, InnerCallsAreSharedOut) { ExpectSame(OnASkewedGraph(NeighbourVisits), {Gpu()}, "balanced rows"); }

TEST(Nests, AFaultInAnInnerCallIsItsItems) {
  OnASkewedGraph trial(NeighbourVisits);
  trial.ints[kTargets].at(1500) = -1;
  const LaunchPlan plan = trial.Plan(Gpu());
  ASSERT_TRUE(HasStep(plan, "balance"));
  EXPECT_EQ(trial.Run(plan, Gpu()).fault, "line 41 of item 7, 0, 0");
}

TEST(Nests, ALoopWhoseIterationsMeetStaysWithItsItem) {
  for (const bool is_inner_call : {true, false}) {
    Sketch k({300});
    const auto degrees = k.Array("degrees", Primitive::kInt, 300);
    const auto out = k.Array("out", Primitive::kInt, 1 << 16);
    const Expr degree = k.Load(degrees, k.Id());
    if (is_inner_call) k.AtLine(1, "dev.kernlift.internal.parallel.Each1");
    k.Repeat({.end = degree},
             [&](Expr index) { k.Store(out, index + 1, is_inner_call ? k.Load(out, index) : index); });
    EXPECT_THAT(Trial(k.Finish(), k.facts).Explain(Gpu()), Not(HasSubstr("balanced rows")));
  }
}

TEST(Advice, NamesTheLineAndTheRemedy) {
  EXPECT_THAT(
      Trial(RowStatistics(16, 1 << 20, Primitive::kFloat)).Explain(Gpu(132)),
      HasSubstr("The loop at K.run(K.java:41) adds floats in Java's order, in only 16 work items. Allow "
                "another order with @FastMath(reorder = true)"));
  EXPECT_THAT(Trial(Product({2048, 2048, 2048})).Explain(Gpu(132)), Not(HasSubstr("What holds it back")));
  EXPECT_THAT(Trial(Product({2048, 2048, 2048})).Explain(Gpu(132), {.permute = false, .block = false}),
              HasSubstr("(K.java:41) that are 2048 apart. Lay the array out"));
}

TEST(Rivals, DifferFromThePlanAndIncludeOtherFamilies) {
  const Trial trial = Product({256, 256, 256});
  const LaunchPlan plan = trial.Plan(Gpu(132));
  std::set<std::string> keys{plan.Key()};
  size_t tiles = 0;
  for (const LaunchPlan& rival : trial.program().RivalsOf(plan, trial.facts, Gpu(132), {})) {
    EXPECT_TRUE(keys.insert(rival.Key()).second);
    tiles += HasStep(rival, "tile") ? 1 : 0;
  }
  EXPECT_GE(tiles, 2);
  EXPECT_GT(keys.size(), tiles + 1);
}

}  // namespace
}  // namespace kernlift::testing
