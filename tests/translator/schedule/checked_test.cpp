// With checks that remain, a tuned variant must raise the plain kernel's fault, and leave its bytes: one item
// stops where Java would, and all others run to their end.

#include <gmock/gmock.h>

#include "tests/translator/kernels/sketch.h"
#include "tests/translator/schedule/harness.h"

namespace kernlift::testing {
namespace {

using ir::Op;
using ::testing::HasSubstr;

std::vector<int32_t> Indices(size_t count, int32_t below) {
  std::vector<int32_t> indices(count);
  for (size_t i = 0; i < count; ++i) indices[i] = static_cast<int32_t>(i * 7919 % below);
  return indices;
}

// Rows of 0 to 40 entries. Line 2 reads an entry, and line 3 the vector.
struct Sparse {
  static constexpr int32_t kRows = 601;

  explicit Sparse(bool accumulates_in_place) : sketch({kRows}) {
    for (const int32_t length : Indices(kRows, 41)) offsets.push_back(offsets.back() + length);
    Sketch& k = sketch;
    starts = k.Array("starts", Primitive::kInt, kRows + 1);
    columns = k.Array("columns", Primitive::kInt, offsets.back());
    const auto vector = k.Array("vector", Primitive::kFloat, kRows);
    const auto out = k.Array("out", Primitive::kFloat, kRows);
    k.AtLine(1);
    const Counting entries{k.Load(starts, k.Id()), k.Load(starts, k.Id() + 1)};
    const Exprs sum = k.For(entries, {k.Convert(0, ir::kF32)}, [&](Expr t, const Exprs& state) {
      k.AtLine(2);
      const Expr column = k.Load(columns, t);
      k.AtLine(3);
      return k.If(
          Apply(Op::kNe, column, 5),
          [&] {
            const Expr term = k.Load(vector, column) * k.Convert(t, ir::kF32);
            if (accumulates_in_place) k.Store(out, k.Id(), k.Load(out, k.Id()) + term);
            return Exprs{state[0] + term};
          },
          [&] { return state; });
    });
    if (!accumulates_in_place) k.Store(out, k.Id(), sum[0]);
  }

  Trial Make() {
    return {sketch.Finish(), sketch.facts, {{starts, offsets}, {columns, Indices(offsets.back(), kRows)}}};
  }

  Sketch sketch;
  std::vector<int32_t> offsets{0};
  ir::MemoryId starts{};
  ir::MemoryId columns{};
};

TEST(Edges, SparseRowsRunAheadAndStopAtTheirFirstFault) {
  for (const bool in_place : {false, true}) {
    Sparse sparse(in_place);
    Trial trial = sparse.Make();
    ExpectSame(trial, {Gpu()}, "speculative loads");
    // The last row now runs off its array and would hardly end.
    trial.ints[sparse.starts].back() = INT32_MAX;
    ExpectSame(trial, {Gpu()}, "speculative loads", "line 2 of item 600, 0, 0");
    trial.ints[sparse.columns].back() = -1;
    ExpectSame(trial, {Gpu()}, "speculative loads", "line 3 of item 600, 0, 0");
  }
}

// The first items have one iteration more than the others.
TEST(Edges, ALoopThatStridesOverTheRangeRunsAhead) {
  ExpectSame(StridedDot(301, 301 * 48 + 7), {Gpu()}, "speculative loads");
}

// Each item divides the elements of its row by their keys, taking them from `behind` places before. Element 0
// belongs to no row: iterations that do not count read it, which Oclgrind would take for a race.
Trial Rescaling(int32_t behind) {
  constexpr int32_t kRows = 301;
  constexpr int32_t kColumns = 53;
  constexpr int32_t kLength = (kRows * kColumns) + 1;
  Sketch k({kRows});
  const auto keys = k.Array("keys", Primitive::kInt, kLength);
  const auto rows = k.Array("rows", Primitive::kInt, kLength);
  k.AtLine(1);
  k.For({behind, kColumns}, {}, [&](Expr t, const Exprs&) {
    const Expr place = k.Id() * kColumns + t + 1;
    k.Store(rows, place, k.Load(rows, place - behind) * 7 / k.Load(keys, place));
    return Exprs{};
  });
  return {k.Finish(), k.facts, {{keys, std::vector(kLength, 3)}}};
}

TEST(Edges, ARowsStoresWaitUnlessTheNextIterationReadsThem) {
  for (const int32_t behind : {0, 1}) {
    Trial trial = Rescaling(behind);
    EXPECT_EQ(trial.Explain(Gpu()).find("before any of them stores") != std::string::npos, behind == 0);
    ExpectSame(trial, {Gpu()}, "speculative loads");
    trial.ints[ir::MemoryId{0}][(7 * 53) + 21] = 0;
    ExpectSame(trial, {Gpu()}, "speculative loads", "line 1 of item 7, 0, 0");
  }
}

TEST(Edges, AShortLoopRunsAheadOnce) {
  constexpr int32_t kItems = 2000;
  Sketch k({kItems});
  const auto places = k.Array("places", Primitive::kInt, 9 * kItems);
  const auto out = k.Array("out", Primitive::kInt, 9 * kItems);
  k.AtLine(1);
  k.Repeat({.end = 9}, [&](Expr t) { k.Store(out, k.Load(places, (t * kItems) + k.Id()), t); });
  Trial trial(k.Finish(), k.facts);
  for (int32_t i = 9 * kItems; i-- > 0;) trial.ints[places].push_back(i);
  ExpectSame(trial, {Gpu()}, "speculative loads");
  trial.ints[places][(5 * kItems) + 3] = -1;
  ExpectSame(trial, {Gpu()}, "speculative loads", "line 1 of item 3, 0, 0");
}

TEST(Checked, ACpuLeavesRaggedRowsToScalarCode) { EXPECT_FALSE(RunsInLanesOnCpu(Sparse(false).Make())); }

TEST(Checked, ACpuLeavesASearchByDivisionToScalarCode) {
  const auto stopping_at = [](ir::Op test) {
    Sketch k({1 << 14});
    const auto out = k.Array("out", Primitive::kInt, 1 << 14);
    const Exprs last = k.For({2, k.Scalar(200)}, {0}, [&](Expr divisor, const Exprs&) {
      k.BreakIf(Apply(test, (k.Id() ^ 5) % divisor, 1), {divisor});
      return Exprs{divisor};
    });
    k.Store(out, k.Id(), last[0]);
    return Trial(k.Finish(), k.facts);
  };
  EXPECT_THAT(stopping_at(ir::Op::kEq).Explain(Cpu()), HasSubstr("wait for the longest search"));
  ExpectSame(stopping_at(ir::Op::kLt), {Cpu()}, "vectorisation");
}

TEST(Checked, ACpuRunsRowsInLanesWhereEachStepWaitsForTheLast) {
  const auto filter = [](bool is_recursive) {
    constexpr int32_t kColumns = 203;
    Sketch k({301});
    const auto in = k.Array("in", Primitive::kFloat, int64_t{301} * kColumns);
    const auto out = k.Array("out", Primitive::kFloat, int64_t{301} * kColumns);
    k.For({.end = kColumns}, {k.Convert(0, ir::kF32)}, [&](Expr t, const Exprs& level) {
      const Expr sample = k.Load(in, (k.Id() * kColumns) + t);
      const Expr next = ((is_recursive ? level[0] : sample) * -1) + sample;
      k.Store(out, (k.Id() * kColumns) + t, (next * 3) + sample);
      return Exprs{(next * 3) + sample};
    });
    return Trial(k.Finish(), k.facts);
  };
  EXPECT_THAT(filter(true).Explain(Cpu()), HasSubstr("vectorisation: applied"));
  ExpectSame(filter(true), {Cpu()}, "vectorisation");
  EXPECT_FALSE(RunsInLanesOnCpu(filter(false)));
}

TEST(Checked, ARecurrenceInPlaceRunsOneIterationAtATime) {
  constexpr int32_t kColumns = 203;
  Sketch k({301});
  const auto rows = k.Array("rows", Primitive::kInt, int64_t{301} * kColumns);
  k.For({9, kColumns}, {}, [&](Expr t, const Exprs&) {
    const Expr place = k.Id() * kColumns + t;
    k.Store(rows, place, k.Load(rows, place) + k.Load(rows, place - 9));
    return Exprs{};
  });
  const Trial trial(k.Finish(), k.facts);
  EXPECT_THAT(trial.Explain(Gpu()), HasSubstr("unrolling by the driver: applied: 1 iteration at a time"));
  ExpectSame(trial, {Gpu()}, "unrolling by the driver");
}

TEST(Checked, ARowRunsInRowVectorsAfterATiledLoop) {
  constexpr int32_t kColumns = 203;
  Sketch k({301});
  const auto rows = k.Array("rows", Primitive::kFloat, int64_t{301} * kColumns);
  const Expr first = k.Id() * kColumns;
  const Exprs sum = k.For({.end = kColumns}, {k.Convert(1, ir::kF32)}, [&](Expr t, const Exprs& state) {
    const Expr element = k.Load(rows, first + t);
    return Exprs{state[0] + (element * element + 1) * (element - 3)};
  });
  k.For({.end = kColumns}, {}, [&](Expr t, const Exprs&) {
    k.Store(rows, first + t, k.Load(rows, first + t) / sum[0]);
    return Exprs{};
  });
  const Trial trial(k.Finish(), k.facts);
  EXPECT_THAT(trial.Explain(Gpu()),
              ::testing::AllOf(HasSubstr("tiling: applied"), HasSubstr("vectorised row loads: applied")));
  ExpectSame(trial, {Gpu()}, "tiling");
}

TEST(Checked, OnlyLoopsThatWaitBehindACheckSpeculate) {
  const Trial sparse = Sparse(false).Make();
  EXPECT_THAT(sparse.Explain(Gpu(), {.block = false}),
              HasSubstr("speculative loads: not applied: it is switched off"));
  EXPECT_FALSE(HasStep(sparse.Plan(Cpu()), "speculate"));

  Sketch k({4096});
  const auto next = k.Array("next", Primitive::kInt, 4096);
  const auto out = k.Array("out", Primitive::kInt, 4096);
  const Exprs end = k.For({.end = k.Scalar(100)}, {k.Id()},
                          [&](Expr, const Exprs& at) { return Exprs{k.Load(next, at[0])}; });
  k.Store(out, k.Id(), end[0]);
  EXPECT_THAT(Trial(k.Finish(), k.facts).Explain(Gpu()),
              HasSubstr("speculative loads: not applied: no loop"));
}

TEST(Checked, ABinarySearchStaysAsItIs) {
  Sketch k({1 << 16});
  const auto keys = k.Array("keys", Primitive::kInt, 4096);
  const auto out = k.Array("out", Primitive::kInt, 1 << 16);
  const Exprs ends = k.For({.end = k.Scalar(40)}, {0, 4096}, [&](Expr, const Exprs& now) {
    const Expr middle = (now[0] + now[1]) / 2;
    const auto above = [&] { return Exprs{middle + k.Load(keys, 0), now[1]}; };
    return k.If(k.Load(keys, middle) < k.Id(), above, [&] { return Exprs{now[0], middle}; });
  });
  k.Store(out, k.Id(), ends[0]);
  EXPECT_THAT(Trial(k.Finish(), k.facts).Explain(Gpu()),
              HasSubstr("speculative loads: not applied: no loop"));
}

// Not for Oclgrind: an idle lane reads element 0 and drops it, which that counts as a race with item 0.
TEST(Checked, LanesStartOverOneByOneWhenACheckFails) {
  constexpr int32_t kItems = 8209;
  Sketch k({kItems});
  const auto indices = k.Array("indices", Primitive::kInt, kItems);
  const auto table = k.Array("table", Primitive::kFloat, 100);
  const auto marks = k.Array("marks", Primitive::kInt, kItems);
  const auto sums = k.Array("sums", Primitive::kFloat, kItems);
  k.AtLine(1);
  const Expr index = k.Load(indices, k.Id());
  k.Store(marks, k.Id(), index);
  k.ReturnIf(index < 0);
  Expr value = k.Load(table, index);
  for (int i = 0; i < 3; ++i) value = value / (value * value + 2);
  k.Store(sums, k.Id(), k.Load(sums, k.Id()) + value);
  Trial trial(k.Finish(), k.facts);
  trial.ints[indices] = Indices(kItems, 100);
  trial.ints[indices][77] = -9;
  trial.ints[indices][4099] = 100;
  ExpectSameInLanes(trial, "line 1 of item 4099, 0, 0");
}

TEST(Checked, AnUpdateBeforeACheckKeepsItemsApart) {
  Sketch k({1 << 20});
  const auto counts = k.Array("counts", Primitive::kInt, 1 << 20);
  k.Store(counts, k.Id(), k.Load(counts, k.Id()) + 1);
  k.Check(k.Load(counts, k.Id()) < 9);
  EXPECT_THAT(
      Trial(k.Finish(), k.facts).Explain(Gpu()),
      HasSubstr("thread coarsening: not applied: a check remains after the kernel has updated counts"));
}

TEST(Edges, BlockedItemsFaultBeforeInAndAfterTheLoop) {
  constexpr int32_t kSide = 23;
  constexpr int32_t kCells = kSide * kSide;
  Sketch k({kSide, kSide});
  const auto a = k.Array("a", Primitive::kInt, kCells);
  const auto b = k.Array("b", Primitive::kInt, kCells);
  const auto bias = k.Array("bias", Primitive::kInt, kCells);
  const auto table = k.Array("table", Primitive::kInt, 100);
  const auto marks = k.Array("marks", Primitive::kInt, kCells);
  const auto c = k.Array("c", Primitive::kInt, kCells);
  const Expr side = k.Scalar(kSide);
  const Expr cell = k.Id(1) * side + k.Id(0);
  k.AtLine(1);
  const Expr first = k.Load(table, k.Load(bias, cell));
  k.Store(marks, cell, first);
  k.AtLine(2);
  const Exprs sum = k.For({.end = side}, {first}, [&](Expr t, const Exprs& state) {
    return Exprs{state[0] + k.Load(table, k.Load(a, k.Id(1) * side + t) + k.Load(b, t * side + k.Id(0)))};
  });
  k.AtLine(3);
  k.Store(c, cell, sum[0] + k.Load(table, k.Load(bias, cell) * 2));
  Trial trial(k.Finish(), k.facts);
  trial.ints = {{a, Indices(kCells, 20)}, {b, Indices(kCells, 20)}, {bias, Indices(kCells, 50)}};

  trial.ints[a][5 * kSide + 9] = trial.ints[b][9 * kSide + 17] = 60;
  ExpectSame(trial, {Gpu(), Cpu()}, "tiling", "line 2 of item 17, 5, 0");
  trial.ints[bias][5 * kSide + 17] = INT32_MIN;
  ExpectSame(trial, {Gpu(), Cpu()}, "tiling", "line 1 of item 17, 5, 0");
  trial.ints[bias][5 * kSide + 17] = trial.ints[a][5 * kSide + 9] = 1;
  trial.ints[bias][kSide + 2] = 50;
  ExpectSame(trial, {Gpu(), Cpu()}, "tiling", "line 3 of item 2, 1, 0");
}

}  // namespace
}  // namespace kernlift::testing
