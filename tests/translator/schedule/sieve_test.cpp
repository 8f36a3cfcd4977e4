// A sieve may leave out only those items that would have done nothing.

#include <gmock/gmock.h>

#include "tests/translator/kernels/sketch.h"
#include "tests/translator/schedule/harness.h"

namespace kernlift::testing {
namespace {

using ir::Op;
using ::testing::ElementsAre;

constexpr int32_t kBoardWidth = 203;
constexpr int32_t kBoardHeight = 101;
constexpr int32_t kCells = kBoardWidth * kBoardHeight;

using CellTest = std::function<Expr(Sketch&, Expr x, Expr y)>;

Expr Equal(Expr left, Expr right) { return Apply(Op::kEq, left, right); }
Expr Unequal(Expr left, Expr right) { return Apply(Op::kNe, left, right); }
Expr Pass(Sketch& k) { return k.Leaf(Op::kPassId); }

// In each of four passes, the cells that pass the test are updated. A flat range takes its id apart.
Trial Board(const CellTest& test, bool is_flat = false) {
  Sketch k(is_flat ? std::vector{kCells} : std::vector{kBoardWidth, kBoardHeight});
  k.facts.passes = 4;
  const auto cells = k.Array("cells", Primitive::kInt, kCells);
  const Expr width = k.Scalar(kBoardWidth);
  const Expr x = is_flat ? k.Id() % width : k.Id(0);
  const Expr y = is_flat ? k.Id() / width : k.Id(1);
  const Expr at = (y * width) + x;
  k.When(test(k, x, y), [&] { k.Store(cells, at, (k.Load(cells, at) * 5) + Pass(k) + 1); });
  return {k.Finish(), k.facts};
}

bool IsOfferedASieve(const Trial& trial) {
  return std::ranges::count(trial.Choose(Gpu()).candidates, "sieved", &schedule::Candidate::Name) > 0;
}

TEST(Sieve, SolvesManySpellingsOfAGuard) {
  const std::vector<CellTest> tests{
      [](Sketch& k, Expr x, Expr y) { return Equal((x + y + Pass(k)) % 2, 0); },
      [](Sketch& k, Expr x, Expr y) { return Equal((x + y) & 1, Pass(k) & 1); },
      [](Sketch& k, Expr x, Expr y) { return Unequal((x + y) % 2, k.Scalar(1)); },
      [](Sketch&, Expr x, Expr y) { return Unequal((x - y) % 2, 0) & (0 < x); },
      [](Sketch& k, Expr x, Expr y) { return Equal(((y * 2) - x + Pass(k)) % 3, -1); },
      [](Sketch& k, Expr x, Expr y) { return Equal(y % 4, (x + Pass(k)) % 4); },
      [](Sketch& k, Expr x, Expr) { return Equal(x % k.Scalar(7), 5); },
      [](Sketch& k, Expr x, Expr y) { return Equal((x + y) % k.Scalar(250), 100); },
  };
  for (size_t i = 0; i < tests.size(); ++i) {
    SCOPED_TRACE(i);
    ExpectSame(Board(tests[i]), {Cpu()}, "sieving");
    ExpectSame(Board(tests[i], true), {Gpu()}, "sieving");
  }
}

TEST(Sieve, NeedsAGuardThatNoOtherItemPasses) {
  const std::vector<CellTest> tests{
      [](Sketch&, Expr x, Expr y) { return Unequal((x + y) % 3, 0); },
      // A negative remainder is not 1 either.
      [](Sketch&, Expr x, Expr y) { return Unequal((x - y) % 2, 1); },
      [](Sketch& k, Expr x, Expr y) { return Unequal((x + y) & 1, k.Scalar(2)); },
      [](Sketch&, Expr x, Expr y) { return Equal((x + y) & 2, 0); },
      [](Sketch&, Expr x, Expr y) { return Equal(((x * y) + x) % 2, 0); },
      [](Sketch&, Expr x, Expr y) { return Apply(Op::kOr, Equal((x + y) % 2, 0), y < 3); },
  };
  for (size_t i = 0; i < tests.size(); ++i) EXPECT_FALSE(IsOfferedASieve(Board(tests[i]))) << i;
}

// The cells of one colour take the sum of their neighbours. Line 1 reads a weight for every cell or for
// these.
Trial Relaxation(bool weighs_all) {
  Sketch k({kBoardWidth - 2, kBoardHeight});
  const auto places = k.Array("places", Primitive::kInt, kCells);
  const auto cells = k.Array("cells", Primitive::kInt, kCells);
  const Expr at = (k.Id(1) * kBoardWidth) + k.Id(0) + 1;
  const auto weight = [&] { return k.Load(places, k.Load(places, at)); };
  k.AtLine(1);
  if (weighs_all) weight();
  k.ReturnIf(Unequal((k.Id(0) + k.Id(1)) & 1, k.Scalar(1)));
  k.Store(cells, at, weight() + k.Load(cells, at - 1) + k.Load(cells, at + 1));
  return {k.Finish(), k.facts, {{places, std::vector(kCells, 3)}}};
}

TEST(Edges, SievedItemsFaultUnderTheirOwnIds) {
  Trial trial = Relaxation(false);
  EXPECT_TRUE(HasStep(trial.Plan(Cpu()), "sieve"));
  ExpectSame(trial, {Cpu(), Gpu()}, "sieving");
  // Only the second of these cells has the colour.
  for (const int32_t x : {199, 200}) trial.ints.begin()->second[(7 * kBoardWidth) + x + 1] = -1;
  ExpectSame(trial, {Cpu(), Gpu()}, "sieving", "line 1 of item 200, 7, 0");
}

TEST(Sieve, LeavesOutNoItemThatMayFault) { EXPECT_FALSE(IsOfferedASieve(Relaxation(true))); }

TEST(Sieve, OneVariantServesBothColours) {
  Trial trial = Relaxation(false);
  const std::string odd = trial.Plan(Cpu()).Key();
  trial.facts.scalars[0] = 0;
  EXPECT_EQ(trial.Choose(Cpu()).plan.Key(), odd);
  ExpectSame(trial, {Cpu()}, "sieving");
}

TEST(Sieve, ItemsThatMayRaceKeepTheirNamedGroups) {
  Trial trial = Relaxation(false);
  trial.facts.global[0] = 192;
  trial.facts.local_is_derived = false;
  trial.facts.local = {64, 1, 1};
  EXPECT_THAT(trial.Plan(Cpu()).local, ElementsAre(32, 1, 1));
  trial.facts.local[0] = 3;
  EXPECT_FALSE(IsOfferedASieve(trial));
}

}  // namespace
}  // namespace kernlift::testing
