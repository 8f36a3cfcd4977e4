// Each tuned variant, for a GPU and for a CPU, must leave the same bytes as the kernel as it was written.

#include <gmock/gmock.h>

#include "tests/translator/kernels/random_kernel.h"
#include "tests/translator/kernels/sketch.h"
#include "tests/translator/schedule/harness.h"

namespace kernlift::testing {
namespace {

using ir::Op;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

void ExpectTiled(Sketch& k, const std::vector<Target>& devices = {Gpu(8), Cpu()}) {
  ExpectSame({k.Finish(), k.facts}, devices, "tiling");
}

struct Matrices {
  Matrices(Sketch& k, Primitive element, int64_t m, int64_t depth, int64_t n)
      : a(k.Array("a", element, m * depth)),
        b(k.Array("b", element, depth * n)),
        c(k.Array("c", element, m * n)),
        rows(k.Scalar(static_cast<int32_t>(m))),
        inner(k.Scalar(static_cast<int32_t>(depth))),
        columns(k.Scalar(static_cast<int32_t>(n))),
        zero(&k, k.ValueOf(0, ir::TypeOf(element))) {}

  Expr Dot(Sketch& k, Expr i, Expr j) const {
    return k.For({.end = inner}, {zero}, [&](Expr t, const Exprs& sum) {
      return Exprs{sum[0] + k.Load(a, i * inner + t) * k.Load(b, t * columns + j)};
    })[0];
  }

  ir::MemoryId a, b, c;
  Expr rows, inner, columns, zero;
};

// The tests of this suite are small enough to run under Oclgrind too.
TEST(Edges, ProductOfSizesThatDivideByNothing) {
  Sketch k({37, 21});
  const Matrices m(k, Primitive::kFloat, 37, 67, 21);
  k.Store(m.c, k.Id(0) * m.columns + k.Id(1), m.Dot(k, k.Id(0), k.Id(1)));
  ExpectTiled(k, {Gpu(1), Gpu(64), Cpu()});
}

TEST(Edges, LargestTile) {
  Sketch k({121, 127});
  const Matrices m(k, Primitive::kFloat, 121, 35, 127);
  k.Store(m.c, k.Id(0) * m.columns + k.Id(1), m.Dot(k, k.Id(0), k.Id(1)));
  ExpectSameAs({k.Finish(), k.facts}, "tile of 16 x 8 work items with 8 x 8 items each");
}

TEST(Edges, TileWithTeamsThatOnlyFetch) {
  ExpectSameAs(Product({11, 301, 13}), "tile of 4 x 4 work items with 1 x 1 items each, fetched by 256");
}

TEST(Edges, GuardedPaddedLineWithTransposedOperandsAndEpilogue) {
  Sketch k({1024});
  const Matrices m(k, Primitive::kDouble, 29, 19, 33);
  const auto bias = k.Array("bias", Primitive::kDouble, 33);
  k.ReturnIf(m.rows * m.columns - 1 < k.Id());
  const Expr i = k.Id() / m.columns;
  const Expr j = k.Id() % m.columns;
  const Counting down{m.inner - 1, 0, -1, Op::kLe, true, true};
  const Expr sum = k.For(down, {k.Load(bias, j)}, [&](Expr t, const Exprs& state) {
    return Exprs{state[0] + k.Load(m.a, t * m.rows + i) * k.Load(m.b, j * m.inner + t)};
  })[0];
  k.Store(m.c, k.Id(), Apply(Op::kMax, sum * 2 + k.Load(m.c, k.Id()) * 3, 0));
  ExpectTiled(k);
}

TEST(Edges, ConditionalLoadsAndLookupsStayInsideTheirArrays) {
  Sketch k({40, 24});
  const Matrices m(k, Primitive::kByte, 19, 23, 35);
  const auto table = k.Array("table", Primitive::kInt, 256);
  const Expr i = k.Id(1);
  const Expr j = k.Id(0);
  k.When((i < m.rows) & (j < m.columns), [&] {
    const Expr sum = k.For({.end = m.inner}, {0}, [&](Expr t, const Exprs& state) {
      const Expr x = k.Load(m.a, i * m.inner + t);
      return k.If(
          0 < t,
          [&] { return Exprs{state[0] + k.Load(table, (x ^ k.Load(m.b, (t - 1) * m.columns + j)) & 255)}; },
          [&] { return state; });
    })[0];
    k.Store(m.c, i * m.columns + j, sum);
  });
  ExpectTiled(k);
}

TEST(Edges, HistogramAndExtremesWithAnUnprovenIndex) {
  Sketch k({131, 97});
  const auto values = k.Array("values", Primitive::kInt, 131 * 97);
  const auto bins = k.Array("bins", Primitive::kInt, 201);
  const auto extremes = k.Array("extremes", Primitive::kInt, 2);
  const Expr value = k.Load(values, k.Id(1) * 131 + k.Id(0));
  k.Update(ir::AtomicOp::kAdd, bins, value / 10 + 100, 1);
  k.Update(ir::AtomicOp::kMax, extremes, 0, value * k.Id(0));
  k.Update(ir::AtomicOp::kMin, extremes, 1, value * k.Id(1));
  ExpectSame({k.Finish(), k.facts}, {Gpu(), Cpu()}, "privatised atomics");
}

// Not for Oclgrind, which takes the read before a compare-and-set for a race.
TEST(Tuned, HotBinsOfALargeArrayAndFloatExtremes) {
  Sketch k({131, 197});
  const auto values = k.Array("values", Primitive::kInt, 131 * 197);
  const auto weights = k.Array("weights", Primitive::kFloat, 131 * 197);
  const Expr item = k.Id(1) * 131 + k.Id(0);
  const Expr value = k.Load(values, item);
  k.Update(ir::AtomicOp::kAdd, k.Array("bins", Primitive::kInt, 1 << 17), (value * value) & 0x1ffff, 1);
  k.Update(ir::AtomicOp::kMax, k.Array("peaks", Primitive::kFloat, 4), value & 3, k.Load(weights, item));
  ExpectSame({k.Finish(), k.facts}, {Gpu(), Cpu()}, "privatised atomics");
}

TEST(Tuned, ACpuCopiesALargeArrayWholeIfItHasTheItemsAndTheStack) {
  const auto histogram = [](int32_t items) {
    Sketch k({items});
    const auto values = k.Array("values", Primitive::kInt, items);
    k.Update(ir::AtomicOp::kAdd, k.Array("bins", Primitive::kInt, 100'003),
             ((k.Load(values, k.Id()) * k.Id()) & INT32_MAX) % 100'003, 1);
    return Trial(k.Finish(), k.facts);
  };
  Target cpu = Cpu();
  EXPECT_TRUE(HasStep(histogram(200'001).Plan(cpu), "privatise", "cache"));
  EXPECT_TRUE(HasStep(histogram(600'001).Plan(cpu), "privatise", "capacity=131072"));
  if (Rig::Limits().architecture.is_host) ExpectSame(histogram(600'001), {cpu}, "privatised atomics");
  cpu.group_private_bytes = 256 << 10;
  EXPECT_TRUE(HasStep(histogram(600'001).Plan(cpu), "privatise", "cache"));
}

TEST(Tuned, TwoKindsOfAtomicOnOneElementAreNotGathered) {
  Sketch k({1 << 16});
  const auto cells = k.Array("cells", Primitive::kInt, 2);
  k.Update(ir::AtomicOp::kMax, cells, k.Id() & 1, k.Id());
  k.Update(ir::AtomicOp::kAdd, cells, 1, 1);
  EXPECT_THAT(Trial(k.Finish(), k.facts).Explain(Gpu()),
              HasSubstr("the order of the updates to cells matters"));
}

TEST(Edges, ARowEndsWithAWholeVectorOnlyIfItemsMayRunTwice) {
  for (const bool updates : {false, true}) {
    Sketch k({45, 301});
    const auto in = k.Array("in", Primitive::kInt, 45 * 301);
    const auto out = k.Array("out", Primitive::kInt, 45 * 301);
    const Expr place = k.Id(1) * 45 + k.Id(0);
    k.Store(out, place, k.Load(updates ? out : in, place) * 3 / (k.Id(0) + 1));
    const Trial trial(k.Finish(), k.facts);
    EXPECT_EQ(trial.Choose(Cpu()).chosen().coarsening.overlaps, !updates);
    ExpectSame(trial, {Cpu()}, "vectorisation");
  }
}

TEST(Tuned, OnlyIndexArithmeticThatCannotOverflowIsSigned) {
  for (const int32_t stride : {3, 1 << 30}) {
    Sketch k({8});
    k.Store(k.Array("out", Primitive::kInt, 100), k.Id() * k.Scalar(stride) + 2, 1);
    const LaunchPlan plan = Trial(k.Finish(), k.facts).Plan(Cpu());
    EXPECT_EQ(::testing::Value(plan.schedule, ::testing::ContainsRegex("no-wrap values=\\[[0-9]+ [0-9]+\\]")),
              stride == 3);
    EXPECT_EQ(HasStep(plan, "no-wrap"), stride == 3);
  }
}

TEST(Edges, StreamingWithAGuard) {
  Sketch k({20011});
  const auto in = k.Array("in", Primitive::kShort, 20000);
  const auto out = k.Array("out", Primitive::kShort, 20000);
  k.When(k.Id() < k.Scalar(20000),
         [&] { k.Store(out, k.Id(), k.Load(in, k.Id()) * 77 + k.Load(out, k.Id())); });
  ExpectSameInLanes({k.Finish(), k.facts});
}

TEST(Edges, OnlyACpusLastGroupOfARowIsGuarded) {
  for (const int32_t width : {4096 + 255, 4096 + 1, 8191}) {
    Sketch k({width, 3});
    const auto bytes = k.Array("bytes", Primitive::kByte, int64_t{3} * width);
    const Expr own = (k.Id(1) * width) + k.Id(0);
    k.Store(bytes, own, k.Load(bytes, own) + 1);
    const Trial trial(k.Finish(), k.facts);
    const LaunchPlan plan = trial.Plan(Cpu(), {.vectorize = false});
    ASSERT_TRUE(HasStep(plan, "map", "by-groups"));
    EXPECT_TRUE(trial.Run(plan, Cpu()).buffers == trial.RunPlain().buffers);
  }
}

TEST(Tuned, AccumulatesStraightIntoTheResult) {
  for (const bool clears : {false, true}) {
    Sketch k({45, 50});
    const Matrices m(k, clears ? Primitive::kShort : Primitive::kFloat, 45, 131, 50);
    const Expr cell = k.Id(0) * m.columns + k.Id(1);
    if (clears) k.Store(m.c, cell, 70000);
    k.Repeat({.end = m.inner, .tests_last = clears}, [&](Expr t) {
      const Expr through = k.Load(m.a, k.Id(0) * m.inner + t) * k.Load(m.b, t * m.columns + k.Id(1));
      const Expr before = k.Load(m.c, cell);
      if (clears) return k.When(before < through, [&] { k.Store(m.c, cell, through); });
      k.Store(m.c, cell, before + through);
    });
    ExpectTiled(k);
  }
}

// Each item adds to its element for all others, or only for those that come before it.
Trial PullsOnOthers(bool is_cleared, ir::Op test, int32_t elements) {
  constexpr int32_t kItems = 150;
  Sketch k({kItems});
  const auto places = k.Array("places", Primitive::kFloat, kItems);
  const auto pulls = k.Array("pulls", Primitive::kFloat, elements);
  const Expr own = k.Id() - (kItems - elements);
  if (is_cleared) k.Store(pulls, own, k.Convert(0, ir::kF32));
  k.Repeat({.end = k.Scalar(kItems)}, [&](Expr j) {
    k.When(Apply(test, j, k.Id()), [&] {
      const Expr apart = k.Load(places, j) - k.Load(places, k.Id());
      k.Store(pulls, own, k.Load(pulls, own) + (apart / ((apart * apart) + 1)));
    });
  });
  return {k.Finish(), k.facts};
}

TEST(Edges, AnElementThatIsUpdatedBehindABranchStaysInARegister) {
  ExpectSame(PullsOnOthers(true, ir::Op::kLt, 150), {Gpu()}, "tiling");
  ExpectSame(PullsOnOthers(false, ir::Op::kNe, 150), {Gpu()}, "tiling");
  ExpectSame(PullsOnOthers(false, ir::Op::kNe, 150), {Cpu()}, "vectorisation");
  // The first item has no element, and never looks for one.
  EXPECT_THAT(PullsOnOthers(false, ir::Op::kLt, 149).Explain(Gpu()),
              HasSubstr("other than by updating one element"));
}

TEST(Tuned, ATileHasNoBranchToSkipAnItemsOwnIteration) {
  const auto step_of = [](ir::Op test) {
    const Trial trial = PullsOnOthers(true, test, 150);
    const std::vector<schedule::Candidate> offers = trial.Choose(Gpu()).candidates;
    const auto tile =
        std::ranges::find_if(offers, [](const auto& offer) { return offer.Name().starts_with("tile"); });
    const ir::Module module = trial.Apply(trial.Choose(Gpu(), {}, tile - offers.begin()).plan);
    return *std::ranges::find(module.functions, "step", &ir::Function::name);
  };
  EXPECT_EQ(step_of(ir::Op::kNe).blocks.size(), 1);
  EXPECT_GT(step_of(ir::Op::kLt).blocks.size(), 1);
}

TEST(Tuned, CarriesSeveralValuesOverBatchesAndPasses) {
  Sketch k({33, 18, 3});
  k.facts.passes = 2;
  const auto a = k.Array("a", Primitive::kLong, 6 * 33 * 40);
  const auto b = k.Array("b", Primitive::kFloat, 40 * 18);
  const auto where = k.Array("where", Primitive::kInt, 6 * 33 * 18);
  const Expr row = (k.Leaf(Op::kPassId) * 3 + k.Id(2)) * 33 + k.Id(0);
  const Exprs first{k.Convert(1000, ir::kF32), -1, k.Id(0) < 0, row * 40};
  const Exprs best = k.For({.end = k.Scalar(40), .test = Op::kNe}, first, [&](Expr t, const Exprs& state) {
    const Expr distance = k.Convert(k.Load(a, state[3]), ir::kF32) + k.Load(b, t * 18 + k.Id(1));
    const Expr closer = distance < state[0];
    return Exprs{k.Select(closer, distance, state[0]), k.Select(closer, t, state[1]), closer ^ state[2],
                 state[3] + 1};
  });
  k.Store(where, row * 18 + k.Id(1), k.Select(best[2], best[1], best[3]));
  ExpectTiled(k);
}

TEST(Tuned, MatrixTimesVector) {
  Sketch k({301});
  const Matrices m(k, Primitive::kFloat, 301, 203, 1);
  k.Store(m.c, k.Id(), m.Dot(k, k.Id(), 0));
  ExpectTiled(k);
}

TEST(Tuned, VectorTimesMatrix) {
  ExpectSame(Product({1, 601, 77, 1, Primitive::kDouble}), {Gpu(8)}, "tiling");
}

// PoCL 5 gets the remainders of whole vectors of doubles wrong.
TEST(Tuned, RemaindersAreTakenLaneByLane) {
  Sketch k({1 << 14});
  const auto in = k.Array("in", Primitive::kDouble, 1 << 14);
  const auto out = k.Array("out", Primitive::kDouble, 1 << 14);
  const Expr value = k.Load(in, k.Id());
  k.Store(out, k.Id(), (value * value * 14 + 1) % (value + 3));
  const Trial trial(k.Finish(), k.facts);
  const std::string text = trial.Explain(Cpu());
  EXPECT_THAT(text, ContainsRegex("fmod\\([^\n]*\\.s0[^\n]*\\.s0\\)"));
  EXPECT_THAT(text, ContainsRegex("fmod\\([^\n]*\\.s7[^\n]*\\.s7\\)"));
  ExpectSame(trial, {Cpu()}, "vectorisation");
}

TEST(Tuned, MinimaUsePtxOnlyWhereTheDriverTakesIt) {
  const Trial trial = Product({.rows = 33, .depth = 40, .columns = 35, .is_min_plus = true});
  Target device = Gpu();
  EXPECT_THAT(trial.Explain(device), Not(HasSubstr("asm")));
  device.has_ampere_ptx = true;
  EXPECT_THAT(trial.Explain(device), HasSubstr("asm(\"min.NaN.f32"));
  ExpectSame(trial, {device}, "tiling");
}

TEST(Tuned, AKernelThatReadsTheBitsOfAMinimumGetsItsNaNUnchanged) {
  constexpr int32_t kNaN = 0x7fc00000;
  Sketch k({1});
  const auto bits = k.Array("bits", Primitive::kInt, 2);
  const auto as_float = [&](int32_t index) { return k.Make(Op::kBitcast, ir::kF32, {k.Load(bits, index)}); };
  k.Store(bits, 1, k.Make(Op::kBitcast, ir::kI32, {Apply(Op::kMin, as_float(0), as_float(1))}));
  const Trial trial(k.Finish(), k.facts, {{bits, {kNaN, INT32_MIN}}});
  EXPECT_THAT(trial.RunPlain().buffers[0], ::testing::ElementsAre(0, 0, 0xc0, 0x7f, 0, 0, 0xc0, 0x7f));
}

TEST(Tuned, AllPairs) {
  const Trial trial = AllPairs(333, false);
  ExpectSame(trial, {Gpu()}, "tiling");
  ExpectSame(trial, {Cpu()}, "vectorisation");
}

TEST(Tuned, RowForEachItem) {
  Sketch k({41});
  const Matrices m(k, Primitive::kInt, 41, 30, 53);
  k.Repeat({.end = m.columns, .tests_last = true},
           [&](Expr j) { k.Store(m.c, k.Id() * m.columns + j, m.Dot(k, k.Id(), j)); });
  ExpectSame({k.Finish(), k.facts}, {Gpu(8), Cpu()}, "unnesting");
}

TEST(Tuned, RowForEachItemWithTheColumnsInnermost) {
  Sketch k({41});
  const Matrices m(k, Primitive::kFloat, 41, 30, 53);
  k.Repeat({.end = m.inner}, [&](Expr t) {
    const Expr factor = k.Load(m.a, k.Id() * m.inner + t);
    k.Repeat({.end = m.columns}, [&](Expr j) {
      const Expr cell = k.Id() * m.columns + j;
      k.Store(m.c, cell, k.Load(m.c, cell) + factor * k.Load(m.b, t * m.columns + j));
    });
  });
  ExpectSame({k.Finish(), k.facts}, {Cpu()}, "unnesting");
}

TEST(Tuned, DigitsOfOneIdArePermuted) {
  Sketch k({7 * 13 * 5 - 3});
  const auto out = k.Array("out", Primitive::kInt, 7 * 13 * 5);
  const Expr id = k.Id();
  k.Store(out, id % 7 * 65 + id / 7 % 13 * 5 + id / 91, id);
  ExpectSame({k.Finish(), k.facts}, {Gpu()}, "interchange");
}

// `--gtest_random_seed=N` tries other kernels.
TEST(Tuned, RandomControlFlowInVectors) {
  constexpr int kKernels = 3;
  int tried = 0;
  for (uint32_t seed = 1000 * GTEST_FLAG_GET(random_seed); tried < kKernels; ++seed) {
    const RandomKernel kernel = TameKernel(seed);
    const Trial trial(kernel.module, kernel.facts);
    if (kernel.module.functions[ir::kKernelFunction].blocks.size() < 10 ||
        trial.Explain(Cpu()).find("vectorisation: applied") == std::string::npos) {
      continue;
    }
    SCOPED_TRACE(seed);
    ExpectSame(trial, {Cpu()}, "vectorisation");
    ++tried;
  }
}

}  // namespace
}  // namespace kernlift::testing
