// A loop whose terms other work items compute must leave the same bytes as the kernel as written.

#include <gmock/gmock.h>

#include "tests/translator/kernels/sketch.h"
#include "tests/translator/schedule/harness.h"

namespace kernlift::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

TEST(Edges, TermsBehindABranchInATriangularLoop) {
  ExpectSameAs(AllPairs(83, true), "reduction of 32 items by 256 work items");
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
  ExpectSameAs({k.Finish(), k.facts}, "reduction of 8 items by 256 work items");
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

TEST(Reduction, OnlyFewItemsWithDearTermsShareThem) {
  const auto applies = HasSubstr("tiling: applied: in a cooperative reduction");
  EXPECT_THAT(Trial(Fourier(8192)).Explain(Gpu(132)), applies);
  EXPECT_THAT(Trial(Fourier(8192)).Explain(Gpu(1)), Not(applies));
  EXPECT_THAT(Trial(Fourier(8192)).Explain(Cpu()), Not(applies));
  EXPECT_THAT(Trial(Product({64, 8192, 1})).Explain(Gpu(132)), Not(applies));
}

}  // namespace
}  // namespace kernlift::testing
