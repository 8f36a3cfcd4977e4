// A loop whose terms other work items compute must leave the same bytes as the kernel as written.

#include <gmock/gmock.h>

#include "tests/translator/kernels/nests.h"
#include "tests/translator/kernels/sketch.h"
#include "tests/translator/schedule/harness.h"
#include "translator/schedule/precedent.h"

namespace kernlift::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

TEST(Edges, TermsBehindABranchInATriangularLoop) {
  ExpectSameAs(AllPairs(83, true), "reduction of 32 items, 32 terms at a time");
}

// The nearest of the elements that pass a test, and in a cell the sum of those that came nearer.
TEST(Reduction, BranchesOnTheStateAndCellsStayWithTheItem) {
  Sketch k({21, 3});
  const auto in = k.Array("in", Primitive::kDouble, 3 * 300);
  const auto sums = k.Array("sums", Primitive::kDouble, 21 * 3);
  const auto places = k.Array("places", Primitive::kInt, 21 * 3);
  const Expr own = k.Id(1) * 21 + k.Id(0);
  const Exprs best =
      k.For({.end = k.Scalar(300)}, {k.Convert(1000, ir::kF64), -1}, [&](Expr t, const Exprs& state) {
        const Expr element = k.Load(in, k.Id(1) * 300 + t);
        const Expr gap = k.Convert(own - t, ir::kF64) / (element * element + 1);
        const Expr distance = k.If(
            element < 0, [&] { return Exprs{gap * gap / 3}; }, [&] { return Exprs{gap * gap + 7}; })[0];
        k.Store(sums, own, k.Load(sums, own) + element);
        const auto nearer = [&] {
          k.Store(sums, own, k.Load(sums, own) / (distance + 1));
          return Exprs{distance, t};
        };
        return k.If(distance < state[0], nearer, [&] { return state; });
      });
  k.Store(places, own, best[1]);
  ExpectSameAs({k.Finish(), k.facts}, "reduction of 8 items, 64 terms at a time");
}

TEST(Reduction, AFailedCheckIsATerm) {
  Sketch k({40});
  const auto keys = k.Array("keys", Primitive::kInt, 700);
  const auto out = k.Array("out", Primitive::kInt, 40);
  k.AtLine(1);
  const Exprs sum = k.For({.end = k.Scalar(700)}, {0}, [&](Expr j, const Exprs& state) {
    return Exprs{state[0] * 3 + 100000 / (k.Load(keys, j) - k.Id())};
  });
  k.Store(out, k.Id(), sum[0]);
  Trial trial(k.Finish(), k.facts);
  for (int32_t j = 0; j < 700; ++j) trial.ints[keys].push_back(40 + j);
  ExpectSame(trial, {Gpu(8)}, "tiling: applied: in a cooperative reduction");
  trial.ints[keys][699] = 17;
  ExpectSame(trial, {Gpu(8)}, "tiling: applied: in a cooperative reduction", "line 1 of item 17, 0, 0");
}

constexpr const char* kCooperative = "tiling: applied: in a cooperative reduction";

// Gives the source.
std::string ExpectSameInReduction(const Trial& trial, const Target& device = Nvidia()) {
  const std::vector<schedule::Candidate> offers = trial.Choose(device).candidates;
  const auto offer = std::ranges::min_element(
      offers, {}, [](const schedule::Candidate& each) { return std::pair(!each.shares_terms, each.bid); });
  EXPECT_TRUE(offer->shares_terms) << trial.Explain(device);
  const LaunchPlan plan = trial.Choose(device, {}, offer - offers.begin()).plan;
  EXPECT_TRUE(trial.Run(plan, device).buffers == trial.RunPlain().buffers) << plan.schedule;
  return trial.program().Generate(plan, device, {})->text;
}

TEST(Edges, AlignedRowsAreLoadedInPieces) {
  EXPECT_THAT(ExpectSameInReduction(RowsTimesVector({37, 1096, Primitive::kShort})),
              HasSubstr("const int4*"));
}

TEST(Reduction, PiecesHoldElementsOfAnyWidth) {
  for (const Primitive element :
       {Primitive::kBoolean, Primitive::kByte, Primitive::kChar, Primitive::kFloat, Primitive::kLong}) {
    EXPECT_THAT(ExpectSameInReduction(
                    RowsTimesVector({.rows = 19, .columns = 2256, .element = element, .offset = 16})),
                HasSubstr("*)&weights"));
  }
}

TEST(Reduction, RowsThatStartAnywhereAreLoadedByElements) {
  for (const RowsShape& shape :
       {RowsShape{.rows = 19, .columns = 2251}, RowsShape{.rows = 19, .columns = 2252, .offset = 2}})
    EXPECT_THAT(ExpectSameInReduction(RowsTimesVector(shape)), Not(HasSubstr("*)&weights")));
}

TEST(Reduction, NoOtherDevicesBuffersAreTakenToBeAligned) {
  EXPECT_THAT(ExpectSameInReduction(RowsTimesVector({19, 2240, Primitive::kByte}), Gpu(132)),
              Not(HasSubstr("*)&weights")));
}

TEST(Reduction, ABlockThatIsLoadedByElementsNeedsRoomForItsIndices) {
  const Trial trial(RowsTimesVector({19, 2240, Primitive::kByte, 32}));
  Target device = Gpu(132);
  EXPECT_FALSE(HasStep(trial.Plan(device), "write-out"));
  device.max_parameter_bytes = 4096;
  ExpectSameInReduction(trial, device);
}

// The array ends with the last row, which ends within a run.
TEST(Edges, ARowMayEndWithinAPiece) {
  Sketch k({23});
  const auto in = k.Array("in", Primitive::kFloat, 23 * 1400);
  const auto out = k.Array("out", Primitive::kFloat, 23);
  const Exprs sum = k.For({.end = k.Scalar(699)}, {k.Convert(0, ir::kF32)}, [&](Expr t, const Exprs& state) {
    const Expr pair = k.Id() * 1400 + t * 2;
    return Exprs{state[0] + k.Load(in, pair + 1) * k.Load(in, pair) - k.Load(in, pair + 2)};
  });
  k.Store(out, k.Id(), sum[0]);
  EXPECT_THAT(ExpectSameInReduction({k.Finish(), k.facts}), HasSubstr("const float4*"));
}

TEST(Reduction, EveryShapeGivesTheSame) {
  const Trial trial(RowsTimesVector({35, 2312, Primitive::kShort}));
  const Effects expected = trial.RunPlain();
  const std::vector<schedule::Candidate> offers = trial.Choose(Nvidia()).candidates;
  EXPECT_GE(std::ranges::count(offers, true, &schedule::Candidate::shares_terms), 5);
  for (size_t offer = 0; offer < offers.size(); ++offer) {
    if (!offers[offer].shares_terms) continue;
    EXPECT_TRUE(trial.Run(trial.Choose(Nvidia(), {}, offer).plan, Nvidia()).buffers == expected.buffers)
        << offers[offer].Name();
  }
}

TEST(Reduction, ABlockIsOneTerm) {
  for (const int32_t matrices : {1, 2}) {
    const Trial trial(RowsTimesVector({37, 32 * 75, Primitive::kByte, 32, matrices}));
    const LaunchPlan plan = trial.Plan(Nvidia());
    EXPECT_TRUE(HasStep(plan, "write-out")) << plan.schedule;
    EXPECT_EQ(HasStep(plan, "fuse"), matrices == 2);
    EXPECT_THAT(ExpectSameInReduction(trial), HasSubstr("*)&weights"));
  }
}

TEST(Reduction, APlanServesOtherOffsets) {
  Trial trial(RowsTimesVector({37, 32 * 75, Primitive::kByte, 32, 2}));
  const std::shared_ptr<const schedule::Precedent> first = schedule::Precedent::Of(trial.Choose(Nvidia()));
  ASSERT_NE(first, nullptr);
  trial.Plan(Nvidia());
  trial.facts.scalars.back() = 37;
  EXPECT_TRUE(first->Follow({trial.facts, Nvidia(), {}}));
  EXPECT_FALSE(first->Follow({trial.facts, Cpu(), {}}));
  const LaunchPlan followed = trial.Plan(Nvidia());
  const LaunchPlan searched = trial.Choose(Nvidia()).plan;
  EXPECT_EQ(followed.schedule, searched.schedule);
  EXPECT_EQ(followed.words, searched.words);
  EXPECT_EQ(followed.buffers.back().written, searched.buffers.back().written);
  EXPECT_TRUE(trial.Run(followed, Nvidia()).buffers == trial.RunPlain().buffers);
}

TEST(Reduction, APlanServesNoLaunchThatMayFaultOrReadsOtherRows) {
  const Problem problem = RowsTimesVector({.rows = 37, .columns = 2400, .offset = 4});
  const auto first = schedule::Precedent::Of(Trial(problem).Choose(Nvidia()));
  ASSERT_NE(first, nullptr);
  for (const std::vector<uint64_t>& scalars :
       {std::vector<uint64_t>{4, 2400, 38}, {3, 2400, 1}, {4, 2399, 1}}) {
    LaunchFacts facts = problem.facts;
    facts.scalars = scalars;
    EXPECT_FALSE(first->Follow({facts, Nvidia(), {}}));
  }
}

TEST(Reduction, FewItemsShareDearTermsOrLongRows) {
  const auto applies = HasSubstr(kCooperative);
  EXPECT_THAT(Trial(Fourier(8192)).Explain(Gpu(132)), applies);
  EXPECT_THAT(Trial(Fourier(8192)).Explain(Gpu(1)), Not(applies));
  EXPECT_THAT(Trial(Fourier(8192)).Explain(Cpu()), Not(applies));
  EXPECT_THAT(Trial(Product({64, 8192, 1})).Explain(Gpu(132)), applies);
  EXPECT_THAT(Trial(Product({1, 8192, 64})).Explain(Gpu(132)), Not(applies));
}

}  // namespace
}  // namespace kernlift::testing
