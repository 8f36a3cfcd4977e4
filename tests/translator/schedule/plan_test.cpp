#include <gmock/gmock.h>

#include <set>

#include "tests/translator/kernels/sketch.h"
#include "tests/translator/schedule/harness.h"
#include "translator/types/codes.h"

namespace kernlift::testing {
namespace {

using ir::Op;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

// A kernel with `statement` at `kLine`, and an int and a long array of one element for each item.
Trial KernelWith(int32_t items,
                 const std::function<void(Sketch&, ir::MemoryId ints, ir::MemoryId longs)>& statement) {
  Sketch k({items});
  k.AtLine(kLine);
  const auto ints = k.Array("ints", Primitive::kInt, items);
  statement(k, ints, k.Array("longs", Primitive::kLong, items));
  return {k.Finish(), k.facts};
}

Trial Fill(int32_t items) {
  return KernelWith(items, [](Sketch& k, auto ints, auto) { k.Store(ints, k.Id(), 1); });
}

Trial WithOwnArray(ir::Space space, int64_t length) {
  return KernelWith(64, [&](Sketch& k, auto ints, auto) {
    const auto own = k.Array("own", Primitive::kInt, length, space);
    k.Store(own, k.Load(ints, k.Id()), 1);
    k.Store(ints, k.Id(), k.Load(own, k.Id()));
  });
}

void ExpectRefusal(const Trial& trial, const Target& device, Code code, const std::string& cause) {
  const auto plan = trial.program().Plan(trial.facts, device, {});
  ASSERT_FALSE(plan);
  const Diagnostic& refusal = plan.errors().at(0);
  EXPECT_EQ(refusal.code, code);
  EXPECT_EQ(refusal.stage, Stage::kCapability);
  EXPECT_THAT(refusal.cause, HasSubstr(cause));
  EXPECT_FALSE(refusal.remedy.empty());
  EXPECT_EQ(refusal.path.at(0).line, kLine);
}

TEST(Capabilities, TypesAndOperations) {
  const Trial doubles = KernelWith(8, [](Sketch& k, auto ints, auto) {
    k.Store(ints, k.Id(), k.Convert(k.Convert(k.Id(), ir::kF64) / 3, ir::kI32));
  });
  ExpectRefusal(doubles, {.has_doubles = false}, codes::kNeedsDoubles, "cl_khr_fp64");
  const Trial longs =
      KernelWith(8, [](Sketch& k, auto, auto array) { k.Update(ir::AtomicOp::kAdd, array, 0, 1); });
  ExpectRefusal(longs, {.has_long_atomics = false}, codes::kNeedsAtomics, "32-bit atomics");
  ExpectRefusal(longs, {.has_longs = false}, codes::kNeedsLongs, "32-bit integers");
  ExpectRefusal(longs, {.language_version = 100}, codes::kNeedsVersion,
                "OpenCL C 1.1, and the device has 1.0");
  EXPECT_NO_THROW(Fill(8).Plan({.language_version = 100, .has_doubles = false, .has_longs = false}));
}

TEST(Capabilities, MemorySizes) {
  ExpectRefusal(Fill(1000), {.max_buffer_bytes = 3999}, codes::kBufferTooLarge,
                "ints takes 4000 bytes, and the device allows 3999");
  EXPECT_NO_THROW(Fill(1000).Plan({.max_buffer_bytes = 4000}));
  ExpectRefusal(WithOwnArray(ir::Space::kLocal, 8193), Gpu(), codes::kNeedsLocalMemory,
                "32772 of them for own, and the device has 32768");
  EXPECT_THAT(WithOwnArray(ir::Space::kLocal, 8000).Explain(Gpu()), HasSubstr("[8000]"));
  EXPECT_THAT(WithOwnArray(ir::Space::kPrivate, 100).Explain(Gpu()), HasSubstr("[128]"));
  ExpectRefusal(WithOwnArray(ir::Space::kPrivate, 1 << 20), Gpu(), codes::kPrivateArraySize, "4194304 bytes");
  ExpectRefusal(WithOwnArray(ir::Space::kPrivate, INT32_MAX), Gpu(), codes::kPrivateArraySize, "no bound");
}

TEST(Groups, ObservedOnesAreTheUsersOrAnotherDivisor) {
  Trial trial =
      KernelWith(3000, [](Sketch& k, auto ints, auto) { k.Store(ints, k.Id(), k.Leaf(Op::kLocalId)); });
  trial.facts.local[0] = 250;
  EXPECT_THAT(trial.Plan(Gpu()).local, ElementsAre(250, 1, 1));
  trial.facts.group_limit = 128;
  EXPECT_THAT(trial.Plan(Gpu()).local, ElementsAre(125, 1, 1));
  trial.facts.local_is_derived = false;
  ExpectRefusal(trial, Gpu(), codes::kGroupSize, "250 x 1 x 1");
}

TEST(Groups, UnobservedOnesPadTheRange) {
  Trial prime = Fill(10007);
  prime.facts.local_is_derived = false;
  prime.facts.local[0] = 10007;
  EXPECT_THAT(prime.Plan(Gpu()).local, ElementsAre(256, 1, 1));
  EXPECT_THAT(prime.Plan(Gpu()).global, ElementsAre(10240, 1, 1));
  prime.facts.group_limit = 100;
  EXPECT_THAT(prime.Plan(Gpu()).local, ElementsAre(64, 1, 1));
  EXPECT_EQ(Fill(INT32_MAX).Plan(Gpu(), Options().Plain()).global[0], size_t{1} << 31);
}

TEST(Groups, RacyKernelsKeepTheirMapping) {
  Trial racy = KernelWith(1 << 20, [](Sketch& k, auto ints, auto) { k.Store(ints, k.Id() / 2, k.Id()); });
  racy.facts.local_is_derived = false;
  racy.facts.local[0] = 8;
  EXPECT_FALSE(racy.Plan(Cpu()).is_tuned);
  EXPECT_THAT(racy.Plan(Cpu()).local, ElementsAre(8, 1, 1));
  EXPECT_THAT(racy.Explain(Cpu()),
              HasSubstr("ints written at K.run(K.java:41) may be one that another work item uses"));
}

TEST(Tiles, FitTheGroupsThatTheKernelMayHave) {
  const Target large = Gpu(132);
  Trial limited = Product({4096, 4096, 4096});
  limited.facts.group_limit = 64;
  EXPECT_THAT(limited.Plan(large).local, ElementsAre(8, 8, 1));
  limited.facts.group_limit = 16;
  EXPECT_THAT(limited.Explain(large),
              AllOf(HasSubstr("tiling: not applied"), HasSubstr("interchange: applied")));
}

TEST(Variants, OneServesManySizes) {
  EXPECT_EQ(Trial(Product({512, 512, 512})).Plan(Cpu()).schedule,
            Trial(Product({257, 131, 67})).Plan(Cpu()).schedule);
  EXPECT_NE(Trial(Product({512, 512, 512})).Plan(Cpu()).schedule,
            Trial(Product({512, 512, 512})).Plan(Cpu(), Options().Plain()).schedule);
}

TEST(Variants, PlanIgnoresScalarsThatOnlyFeedResults) {
  Trial trial = Product({64, 64, 64});
  const LaunchPlan first = trial.Plan(Cpu());
  const LaunchFacts before = trial.facts;
  trial.facts.scalars[2] = 99;
  EXPECT_TRUE(trial.program().ArePlannedAlike(trial.facts, before));
  EXPECT_EQ(trial.Plan(Cpu()).schedule, first.schedule);
  trial.facts.scalars[0] = 65;
  EXPECT_NE(trial.Plan(Cpu()).schedule, first.schedule);
}

constexpr size_t kOptionalArrays = 7;

// The checks that can fail are another set for each pattern.
LaunchPlan PlanWithShortArrays(Trial& trial, uint64_t pattern) {
  for (size_t i = 0; i < kOptionalArrays; ++i)
    trial.facts.buffer_lengths[i + 1] = (pattern >> i & 1) == 0 ? 4 : 3;
  return trial.Plan(Gpu());
}

Trial OptionalArrays() {
  Sketch k({4});
  const auto data = k.Array("data", Primitive::kInt, 16);
  for (size_t i = 0; i < kOptionalArrays; ++i)
    k.Store(k.Array("array", Primitive::kInt, 4), k.Load(data, k.Id() + static_cast<int32_t>(i)) & 3, 1);
  return {k.Finish(), k.facts};
}

TEST(Variants, ChangingChecksShareOneThatHasThemAll) {
  Trial trial = OptionalArrays();
  std::set<std::string> keys;
  for (uint64_t pattern = 1; pattern < 1 << kOptionalArrays; ++pattern) {
    const LaunchPlan plan = PlanWithShortArrays(trial, pattern);
    EXPECT_EQ(plan.shortfall != nullptr, pattern > 1);
    keys.insert(plan.schedule);
  }
  EXPECT_EQ(keys.size(), 2);
}

TEST(Variants, AdoptedOnesAreUsedAndAreBounded) {
  Trial trial = OptionalArrays();
  std::set<std::string> keys;
  for (uint64_t pattern = 1; pattern < 1 << kOptionalArrays; ++pattern) {
    if (const auto shortfall = PlanWithShortArrays(trial, pattern).shortfall) {
      trial.program().Adopt(shortfall->best);
      EXPECT_EQ(PlanWithShortArrays(trial, pattern).schedule, shortfall->best.schedule);
    }
    keys.insert(PlanWithShortArrays(trial, pattern).schedule);
  }
  EXPECT_EQ(keys.size(), 48);
}

TEST(Variants, AGrowingLoopCostsFewBuilds) {
  for (const Target& device : {Gpu(), Cpu()}) {
    Sketch k({1 << 16});
    const auto in = k.Array("in", Primitive::kInt, 1 << 17);
    const Exprs sum = k.For({.end = k.Scalar(1)}, {0}, [&](Expr t, const Exprs& so_far) {
      return Exprs{so_far[0] + k.Load(in, k.Id() + t)};
    });
    k.Store(k.Array("out", Primitive::kInt, 1 << 16), k.Id(), sum[0]);
    Trial trial(k.Finish(), k.facts);
    std::set<std::string> keys;
    for (trial.facts.scalars[0] = 1; trial.facts.scalars[0] <= 32; ++trial.facts.scalars[0])
      keys.insert(trial.Plan(device).schedule);
    EXPECT_LE(keys.size(), 4);
  }
}

TEST(Variants, AKernelWhoseSizesKeepChangingIsCutOnlyIfItIsVeryLong) {
  Sketch k({32});
  const auto rows = k.Array("rows", Primitive::kFloat, 1 << 26);
  const Expr length = k.Scalar(4000);
  const Expr first = k.Id() * length;
  const Exprs total = k.For({.end = length}, {k.Load(rows, first)}, [&](Expr j, const Exprs& sum) {
    return Exprs{sum[0] + k.Load(rows, first + j)};
  });
  k.Repeat({.end = length}, [&](Expr j) { k.Store(rows, first + j, k.Load(rows, first + j) / total[0]); });
  Trial trial(k.Finish(), k.facts);
  EXPECT_TRUE(HasStep(trial.Plan(Gpu(132)), "fission"));
  for (int launch = 0; launch < 20; ++launch) {
    ++trial.facts.scalars[0];
    trial.Plan(Gpu(132));
  }
  EXPECT_FALSE(HasStep(trial.Plan(Gpu(132)), "fission"));
  trial.facts.scalars[0] = 1 << 21;
  EXPECT_TRUE(HasStep(trial.Plan(Gpu(132)), "fission"));
}

TEST(Variants, ManyShapesShareAFewTiles) {
  constexpr std::array kSides{3, 9, 20, 50, 130, 300, 1000, 4096};
  Trial trial = Product({64, 64, 64});
  std::set<std::string> keys;
  for (size_t i = 0; i < 512; i += 3) {
    trial.facts = Product({kSides.at(i % 8), kSides.at(i / 8 % 8), kSides.at(i / 64)}).facts;
    keys.insert(trial.Plan(Gpu(132)).schedule);
  }
  EXPECT_LT(keys.size(), 32);
  trial.facts = Product({3000, 3000, 3000}).facts;
  const LaunchPlan large = trial.Plan(Gpu(132));
  ASSERT_TRUE(HasStep(large, "tile"));
  EXPECT_GE(large.words.at(schedule::word::Cover(0)), 32);
}

TEST(Explain, GivesCopiesChecksAndReasons) {
  Trial trial = Product({64, 64, 64});
  EXPECT_THAT(trial.Explain(Gpu()),
              AllOf(HasSubstr("range proof: applied: 3 of 3 checks"),
                    HasSubstr("a (float[4096]): all to the device, nothing back"),
                    HasSubstr("c (float[4101]): nothing to the device, elements 0 to 4095 back"),
                    HasSubstr("Remaining checks:\n  none"), HasSubstr("// K.run(K.java:41)")));
  EXPECT_THAT(trial.Explain(Gpu(), {.block = false}),
              AllOf(HasSubstr("tiling: not applied: it is switched off"),
                    HasSubstr("interchange: applied: neighbours run along getGlobalId(1)")));
  EXPECT_THAT(trial.Explain(Cpu(), {.permute = false}),
              HasSubstr("interchange: not applied: it is switched off"));
  EXPECT_THAT(trial.Explain(Cpu(), {.vectorize = false}),
              HasSubstr("vectorisation: not applied: it is switched off"));
  trial.facts.buffer_lengths[1] -= 1;
  EXPECT_THAT(trial.Explain(Gpu()),
              AllOf(HasSubstr("range proof: applied: 2 of 3 checks"),
                    HasSubstr("Remaining checks:\n  java.lang.RuntimeException at K.run(K.java:41)\n\n")));
}

}  // namespace
}  // namespace kernlift::testing
