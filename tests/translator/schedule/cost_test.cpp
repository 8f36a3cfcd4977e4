// The cost model must answer to each of a device's limits, and lead to the schedules that measure best.

#include <gmock/gmock.h>

#include <set>

#include "tests/translator/kernels/sketch.h"
#include "tests/translator/schedule/harness.h"

namespace kernlift::testing {
namespace {

using schedule::Candidate;
using schedule::EstimateOf;
using schedule::Load;
using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

Target LargeGpu() {
  Target device = Gpu(132);
  device.local_memory_bytes = 48 << 10;
  return device;
}

Candidate Chosen(const Trial& trial, const Target& device = LargeGpu()) {
  return trial.Choose(device).chosen();
}

int32_t CoverOf(const Candidate& tiled, size_t axis) {
  EXPECT_THAT(tiled.schedule.ToString(), HasSubstr("\ntile "));
  return tiled.words.at(schedule::word::Cover(axis));
}

double TimeOf(const Load& load, const Target& device = Gpu()) {
  return EstimateOf(load, device).microseconds;
}

TEST(Cost, NamesTheResourceThatTakesLongest) {
  EXPECT_EQ(EstimateOf({.slots = 10}, Gpu()).limit, "the launch itself");
  EXPECT_EQ(EstimateOf({.slots = 1e8, .accesses = 1e6}, Gpu()).limit, "arithmetic");
  EXPECT_EQ(EstimateOf({.slots = 1e6, .accesses = 1e8}, Gpu()).limit, "loads and stores");
  EXPECT_EQ(EstimateOf({.slots = 1e6, .cache_bytes = 1e9}, Gpu()).limit, "the shared cache");
  EXPECT_EQ(EstimateOf({.memory_bytes = 1e9, .slots = 1e6}, Gpu()).limit, "memory bandwidth");
  EXPECT_EQ(EstimateOf({.slots = 1e6, .waits = 1e6}, Gpu()).limit, "latency");
  EXPECT_EQ(EstimateOf({.slots = 1e6, .waits = 1e6}, Cpu()).limit, "arithmetic");
}

TEST(Cost, ComputeUnitsHelpOnlyIfThereAreGroupsForThem) {
  const Load load{.groups = 8, .slots = 1e9};
  EXPECT_NEAR(TimeOf(load, Gpu(1)) / TimeOf(load, Gpu(8)), 8, 0.01);
  EXPECT_EQ(TimeOf(load, Gpu(8)), TimeOf(load, Gpu(64)));
}

TEST(Cost, RegistersAndLocalMemoryLeaveRoomForFewerGroupsToHideLatency) {
  const Load light{.groups = 64, .group_size = 256, .registers = 4, .waits = 1e6};
  Load heavy = light;
  heavy.registers = 100;
  EXPECT_NEAR(TimeOf(heavy) / TimeOf(light), 4, 0.01);
  heavy = light;
  heavy.local_bytes = 32 << 10;
  EXPECT_NEAR(TimeOf(heavy) / TimeOf(light), 2, 0.01);
  EXPECT_LT(TimeOf(heavy, {.local_memory_bytes = 64 << 10}), TimeOf(heavy));
}

TEST(Cost, IdleGroupsLeaveTheWorkUneven) {
  const Load load{.groups = 16, .group_size = 256, .slots = 1e9};
  Load masked = load;
  masked.idle_groups = 16;
  EXPECT_NEAR(TimeOf(masked, Gpu(8)) / TimeOf(load, Gpu(8)), 2, 0.01);
}

TEST(Cost, TilesShrinkWithTheProblem) {
  const auto items = [](const ProductShape& shape) {
    const Candidate tiled = Chosen(Product(shape));
    return CoverOf(tiled, 0) * CoverOf(tiled, 1);
  };
  EXPECT_EQ(items({4096, 4096, 4096}), 128 * 64);
  EXPECT_LE(items({512, 512, 512}), 64 * 32);
  EXPECT_LE(items({64, 784, 128}), 128);
  EXPECT_LE(items({32, 65536, 32}), 32);
  EXPECT_LE(CoverOf(Chosen(Product({65536, 512, 4})), 1), 4);
}

TEST(Cost, FewItemsWithLongLoopsGetHelpWithFetching) {
  EXPECT_THAT(Chosen(Product({8192, 8192, 1})).schedule.ToString(), ContainsRegex("teams=([2-9]|1[0-9])"));
  EXPECT_THAT(Chosen(Product({1, 8192, 8192})).schedule.ToString(), ContainsRegex("teams=([2-9]|1[0-9])"));
}

TEST(Cost, WhatGainsNothingIsNotBuilt) {
  EXPECT_GT(Chosen(Product({4096, 4, 4096})).coarsening.lanes, 1);
  const Trial streaming = Product({1, 32, 1 << 20});
  EXPECT_THAT(streaming.Explain(LargeGpu()),
              HasSubstr("tiling: not applied: a schedule without it is estimated to be as fast or faster"));
  EXPECT_EQ(Chosen(Transposition(128)).Name(), "plain");
}

TEST(Cost, ATranspositionScattersItsLoadsRatherThanItsStores) {
  constexpr int32_t kSide = 4096;
  Sketch k({kSide, kSide});
  const auto in = k.Array("in", Primitive::kFloat, int64_t{kSide} * kSide);
  const auto out = k.Array("out", Primitive::kFloat, int64_t{kSide} * kSide);
  k.Store(out, k.Id(0) * kSide + k.Id(1), k.Load(in, k.Id(1) * kSide + k.Id(0)));
  EXPECT_EQ(Chosen(Trial(k.Finish(), k.facts)).layout.entries.at(0).axis.dimension, 1);
  EXPECT_EQ(Chosen(Transposition(kSide)).layout.entries.at(0).axis.dimension, 0);
}

TEST(Cost, ATranspositionOnACpuReadsFewRowsAtOnceIfTheyCollideInTheCache) {
  const auto rows = [](int32_t side) {
    const Candidate chosen = Chosen(Transposition(side), Cpu());
    return chosen.group[0] * chosen.coarsening.lanes;
  };
  EXPECT_EQ(rows(2048), 16);
  EXPECT_GT(rows(2000), 16);
}

TEST(Cost, StreamingKeepsSeveralLoadsInFlight) {
  EXPECT_GT(Chosen(Saxpy(1 << 26)).coarsening.lanes, 1);
  EXPECT_EQ(Chosen(StridedDot(1 << 16, (1 << 26) - 5)).Name(), "speculative");
}

TEST(Cost, CheapTermsAreSharedOnlyWhileMostWarpsWouldIdle) {
  EXPECT_THAT(Chosen(AllPairs(1 << 10, false)).Name(), StartsWith("reduction"));
  EXPECT_THAT(Chosen(AllPairs(1 << 14, false)).Name(), Not(StartsWith("reduction")));
  EXPECT_THAT(Chosen(AllPairs(1 << 16, true)).schedule.ToString(), HasSubstr("registers=[1 "));
  EXPECT_THAT(Chosen(Fourier(1 << 14)).Name(), StartsWith("reduction"));
}

TEST(Cost, ManyBodiesShareEachReadBetweenTwoItems) {
  EXPECT_THAT(Chosen(AllPairs(1 << 17, false)).schedule.ToString(), HasSubstr("registers=[2 "));
  // Here the longest work items decide.
  EXPECT_THAT(Chosen(AllPairs(1 << 17, true)).schedule.ToString(), HasSubstr("registers=[1 "));
}

TEST(Cost, ACpusDriverIsLeftToVectoriseStraightCodeOnBytes) {
  const auto grey = [](int32_t pixels) {
    Sketch k({pixels});
    const auto in = k.Array("in", Primitive::kByte, 3 * pixels);
    k.Store(k.Array("out", Primitive::kByte, pixels), k.Id(),
            k.Load(in, k.Id() * 3) + k.Load(in, k.Id() * 3 + 1));
    return Trial(k.Finish(), k.facts);
  };
  // Rows of 64 times an odd number still need no guard.
  EXPECT_FALSE(HasStep(grey(64 * 4097).Plan(Cpu()), "map", "padded"));
  EXPECT_EQ(Chosen(grey(64 * 4097), Cpu()).estimate.limit, "memory bandwidth");
  // Of other rows, only the last group has one.
  EXPECT_TRUE(HasStep(grey(64 * 4097 + 1).Plan(Cpu()), "map", "by-groups"));
  EXPECT_EQ(Chosen(grey(64 * 4097 + 1), Cpu()).estimate.limit, "memory bandwidth");
}

TEST(Cost, OneVariantOfAKernelWithALoopServesRangesThatFitAndThatDoNot) {
  const auto key = [](int32_t items) {
    Sketch k({items});
    const auto in = k.Array("in", Primitive::kFloat, 1000);
    const Exprs sum = k.For({.end = k.Scalar(5)}, {k.Load(in, 0)}, [&](Expr t, const Exprs& total) {
      return Exprs{total[0] + k.Load(in, k.Id() + t)};
    });
    k.Store(k.Array("out", Primitive::kFloat, items), k.Id(), sum[0]);
    return Trial(k.Finish(), k.facts).Plan(Cpu()).Key();
  };
  EXPECT_EQ(key(512), key(515));
}

TEST(Cost, NeighboursRunAlongARowThatDataPicks) {
  constexpr int32_t kItems = 1 << 16;
  constexpr int32_t kWidth = 128;
  Sketch k({kItems, kWidth});
  const auto picks = k.Array("picks", Primitive::kChar, kItems + 32);
  const auto table = k.Array("table", Primitive::kInt, int64_t{kItems} * kWidth);
  const Exprs total = k.For({.first = k.Load(picks, k.Id(0)), .end = k.Load(picks, k.Id(0) + 1)}, {0},
                            [&](Expr t, const Exprs& sum) {
                              return Exprs{sum[0] + k.Load(table, (k.Load(picks, t) * kWidth) + k.Id(1))};
                            });
  k.Store(k.Array("out", Primitive::kInt, int64_t{kItems} * kWidth), (k.Id(1) * kItems) + k.Id(0), total[0]);
  const LaunchPlan plan = Trial(k.Finish(), k.facts).Plan(Gpu(132));
  EXPECT_TRUE(HasStep(plan, "map", "axes=[{dimension=1")) << plan.schedule;
}

TEST(Cost, AWarpWithOneItemOnTheBorderPaysForIt) {
  EXPECT_GT(Chosen(Convolution(4096, 1024, 2)).coarsening.lanes, 1);
  EXPECT_EQ(Chosen(Convolution(28, 1 << 17, 2)).interior, nullptr);
}

TEST(Cost, ACpusDriverIsLeftToVectoriseALoopAlongARow) {
  for (const auto function : {ir::MathFunction::kSqrt, ir::MathFunction::kExp}) {
    constexpr int32_t kSide = 1000;
    Sketch k({kSide});
    const auto in = k.Array("in", Primitive::kFloat, int64_t{kSide} * kSide);
    const auto out = k.Array("out", Primitive::kFloat, int64_t{kSide} * kSide);
    k.For({.end = kSide}, {}, [&](Expr t, const Exprs&) {
      const Expr place = k.Id() * kSide + t;
      k.Store(out, place, k.Make(ir::Op::kMath, ir::kF32, {k.Load(in, place)}, Index(function)) / 3);
      return Exprs{};
    });
    const Candidate chosen = Chosen(Trial(k.Finish(), k.facts), Cpu());
    EXPECT_EQ(chosen.Name() == "plain", function == ir::MathFunction::kSqrt);
  }
}

TEST(Cost, ACpusDriverIsLeftToSumARowOfInts) {
  const auto trial = [](bool is_hash) {
    constexpr int32_t kColumns = 1000;
    Sketch k({500});
    const auto in = k.Array("in", Primitive::kInt, int64_t{500} * kColumns);
    const auto out = k.Array("out", Primitive::kInt, 500);
    const Exprs last = k.For({.end = kColumns}, {0}, [&](Expr t, const Exprs& sum) {
      return Exprs{(is_hash ? sum[0] * 31 : sum[0]) + k.Load(in, (k.Id() * kColumns) + t)};
    });
    k.Store(out, k.Id(), last[0]);
    return Trial(k.Finish(), k.facts);
  };
  EXPECT_FALSE(RunsInLanesOnCpu(trial(false)));
  EXPECT_TRUE(RunsInLanesOnCpu(trial(true)));
}

TEST(Cost, LanesFollowTheVectorWidth) {
  Target narrow = Cpu();
  narrow.vector_bytes = 16;
  EXPECT_EQ(Chosen(AllPairs(4096, false), Cpu()).coarsening.lanes, 16);
  EXPECT_EQ(Chosen(AllPairs(4096, false), narrow).coarsening.lanes, 8);
}

TEST(Cost, ExplainListsTheEstimatesFromTheCheapestOn) {
  EXPECT_THAT(
      Trial(Product({4096, 4096, 4096})).Explain(LargeGpu()),
      AllOf(ContainsRegex("Estimates for one pass:\n  tile of 16 x 8 work items with 8 x 8 items each: "
                          "[0-9.]+ ms, limited by arithmetic \\(chosen\\)\n"),
            ContainsRegex("\n  interchanged: [^\n]*\n  plain: [^\n]*\n  other tiles: [0-9]+\n")));
  EXPECT_THAT(Trial(Product({2, 2, 1})).Explain(LargeGpu()), Not(HasSubstr("Estimates")));
}

TEST(Cost, EachOfferIsAVariantOfItsOwn) {
  const Trial trial = Product({300, 200, 100});
  std::set<std::string> keys;
  std::set<std::string> names;
  const std::vector<Candidate> offers = trial.Choose(LargeGpu()).candidates;
  for (size_t i = 0; i < offers.size(); ++i) {
    keys.insert(trial.Choose(LargeGpu(), {}, i).plan.schedule);
    names.insert(offers[i].Name());
  }
  EXPECT_GT(offers.size(), 10);
  EXPECT_EQ(keys.size(), offers.size());
  EXPECT_EQ(names.size(), offers.size());
}

}  // namespace
}  // namespace kernlift::testing
