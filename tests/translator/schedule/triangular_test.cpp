// Blocked loops whose iterations differ from item to item must leave the same bytes as the kernel as written.

#include <gmock/gmock.h>

#include "tests/translator/kernels/sketch.h"
#include "tests/translator/schedule/harness.h"

namespace kernlift::testing {
namespace {

using ir::Op;
using ::testing::HasSubstr;

// Half of the items have no iteration at all.
TEST(Edges, SumFromTheRowToTheColumn) {
  ExpectSame(Product({.rows = 45, .depth = 53, .columns = 53, .span = ProductShape::Span::kFromRowToColumn}),
             {Gpu(), Cpu()}, "tiling");
}

TEST(Triangular, LaterPairs) { ExpectSame(AllPairs(333, true), {Gpu(8), Cpu()}, "tiling"); }

// Rows 0 to 2 have no iteration, and neither their cell nor their factor exists.
TEST(Edges, AnEmptyLoopTouchesNothing) {
  Sketch k({19, 47});
  const auto a = k.Array("a", Primitive::kInt, 44 * 47);
  const auto b = k.Array("b", Primitive::kInt, 47 * 19);
  const auto factors = k.Array("factors", Primitive::kInt, 44);
  const auto c = k.Array("c", Primitive::kInt, 44 * 19);
  const auto ends = k.Array("ends", Primitive::kInt, 47 * 19);
  const Expr row = k.Id(1) - 3;
  const Counting down{row, 0, -1, Op::kLe, true};
  const Exprs last = k.For(down, {k.Id(0)}, [&](Expr t, const Exprs& place) {
    const Expr cell = row * 19 + k.Id(0);
    const Expr term = k.Load(a, row * 47 + t) * k.Load(b, t * 19 + k.Id(0));
    k.Store(c, cell, k.Load(c, cell) * k.Load(factors, row) + term);
    return Exprs{place[0] + 19};
  });
  k.Store(ends, k.Id(1) * 19 + k.Id(0), last[0]);
  ExpectSame({k.Finish(), k.facts}, {Gpu(), Cpu()}, "tiling");
}

TEST(Triangular, AnItemFaultsOnlyInItsOwnIterations) {
  constexpr int32_t kItems = 300;
  Sketch k({kItems});
  const auto keys = k.Array("keys", Primitive::kInt, kItems);
  const auto out = k.Array("out", Primitive::kInt, kItems);
  k.AtLine(1);
  const Exprs sum = k.For({k.Id() + 1, k.Scalar(kItems)}, {0}, [&](Expr j, const Exprs& state) {
    return Exprs{state[0] + 1000 / (k.Load(keys, j) - k.Id())};
  });
  k.Store(out, k.Id(), sum[0]);
  Trial trial(k.Finish(), k.facts);
  // Each item would divide by zero just before its first iteration.
  for (int32_t i = 0; i < kItems; ++i) trial.ints[keys].push_back(i);
  ExpectSame(trial, {Gpu(), Cpu()}, "tiling");
  trial.ints[keys][101] = 100;
  ExpectSame(trial, {Gpu()}, "tiling", "line 1 of item 100, 0, 0");
}

// Each item below `active` adds up the elements before its own.
Trial PrefixSums(int32_t items, int32_t active, bool asks_array) {
  Sketch k({items});
  const auto in = k.Array("in", Primitive::kInt, active);
  const auto out = k.Array("out", Primitive::kInt, active);
  k.ReturnIf(k.Scalar(active - 1) < k.Id());
  if (asks_array) k.ReturnIf(k.Load(in, k.Id()) < 0);
  const Exprs sum = k.For({.end = k.Id()}, {0},
                          [&](Expr t, const Exprs& state) { return Exprs{state[0] + k.Load(in, t)}; });
  k.Store(out, k.Id(), sum[0]);
  return {k.Finish(), k.facts};
}

// With the 10^12 iterations of the other blocks, this would not end in time.
TEST(Triangular, BlocksThatNoItemReachesAreSkipped) {
  ExpectSame(PrefixSums(1 << 21, 700, false), {Gpu(), Cpu()}, "tiling");
}

TEST(Triangular, AGuardOnDataKeepsItemsApart) {
  EXPECT_THAT(PrefixSums(700, 700, true).Explain(Cpu()),
              HasSubstr("tiling: not applied: what the arrays hold"));
}

TEST(Triangular, CountersNearTheEndOfIntAreNotShared) {
  Sketch k({200});
  const auto in = k.Array("in", Primitive::kInt, 200);
  const auto out = k.Array("out", Primitive::kInt, 200);
  const Exprs sum = k.For({.end = k.Id() * k.Scalar(1 << 23)}, {0},
                          [&](Expr t, const Exprs& state) { return Exprs{state[0] + k.Load(in, t)}; });
  k.Store(out, k.Id(), sum[0]);
  EXPECT_THAT(Trial(k.Finish(), k.facts).Explain(Gpu()),
              HasSubstr("tiling: not applied: the loop's number of iterations"));
}

}  // namespace
}  // namespace kernlift::testing
