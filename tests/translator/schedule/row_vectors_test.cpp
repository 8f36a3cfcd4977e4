// A loop that runs in row vectors must leave the same bytes and the same fault as the kernel as written.

#include <gmock/gmock.h>

#include <random>

#include "tests/translator/kernels/sketch.h"
#include "tests/translator/schedule/harness.h"

namespace kernlift::testing {
namespace {

using ir::Op;
using ::testing::HasSubstr;
using ::testing::Not;

// Each item has a row of `in` and one of `out`. An iteration mixes some elements near its own into its state,
// and stores that.
struct Walk {
  Primitive in = Primitive::kInt;
  Primitive out = Primitive::kInt;
  int32_t columns = 0;
  int32_t padding = 0;              // Of the rows of `in`, which are then aligned otherwise.
  std::vector<int32_t> in_offsets;  // From -2 to 2, as are the next.
  std::vector<int32_t> before_store;
  std::vector<int32_t> after_store;
  bool is_triangular = false;
  bool tests_last = false;
};

Trial TrialOf(const Walk& walk) {
  const int32_t rows = 1 + (20000 / walk.columns);
  const int32_t pitch = walk.columns + 4;
  Sketch k({rows});
  const auto in = k.Array("in", walk.in, int64_t{rows} * (pitch + walk.padding));
  const auto out = k.Array("out", walk.out, int64_t{rows} * pitch);
  const auto last = k.Array("last", Primitive::kInt, rows);
  const auto mix = [&](Expr state, ir::MemoryId array, Expr place, const std::vector<int32_t>& offsets) {
    for (const int32_t offset : offsets) {
      const Expr element = k.Load(array, place + offset);
      state = (state * 3) + (k.TypeOf(element) == ir::kI32 ? element : k.Convert(element, ir::kI32));
    }
    return state;
  };
  const Counting counting{
      .first = 2,
      .end = walk.is_triangular ? (k.Id() % walk.columns) + 3 : k.Scalar(walk.columns + 2),
      .tests_last = walk.tests_last};
  const Exprs end = k.For(counting, {k.Id()}, [&](Expr t, const Exprs& state) {
    const Expr place = (k.Id() * pitch) + t;
    Expr next = mix(state[0], in, (k.Id() * (pitch + walk.padding)) + t, walk.in_offsets);
    next = mix(next, out, place, walk.before_store);
    next = k.If(
        next < 0, [&] { return Exprs{next / 7}; }, [&] { return Exprs{next ^ t}; })[0];
    const ir::Type type = ir::TypeOf(walk.out);
    k.Store(out, place, type == ir::kI32 ? next : k.Convert(next, type));
    return Exprs{mix(next, out, place, walk.after_store)};
  });
  k.Store(last, k.Id(), end[0]);
  return {k.Finish(), k.facts};
}

TEST(Edges, RowVectorsOfRowsThatAreAlignedDifferently) {
  ExpectSameAs(TrialOf({.columns = 77, .padding = 1, .in_offsets = {-1, 0, 2}}), "row vectors");
}

TEST(Edges, ARowVectorSeesItsOwnNarrowedStores) {
  ExpectSameAs(
      TrialOf({.out = Primitive::kByte, .columns = 61, .before_store = {-2, 0, 1}, .after_store = {0}}),
      "row vectors");
}

TEST(Edges, ARowVectorKeepsOneBitOfABoolean) {
  ExpectSameAs(TrialOf({.out = Primitive::kBoolean, .columns = 93, .in_offsets = {0}}), "row vectors");
}

TEST(Edges, AStoreThatTheLaunchNeverReachesStaysOutOfARowVector) {
  constexpr int32_t kRows = 300;
  constexpr int32_t kColumns = 80;
  Sketch k({kRows});
  const auto in = k.Array("in", Primitive::kInt, int64_t{kRows} * kColumns);
  const auto out = k.Array("out", Primitive::kInt, int64_t{kRows} * kColumns);
  const Expr mode = k.Scalar(0);
  k.For({.end = kColumns}, {0}, [&](Expr t, const Exprs& sum) {
    const Expr place = (k.Id() * kColumns) + t;
    const Expr next = sum[0] + k.Load(in, place);
    k.Store(out, place, next);
    k.When(0 < mode, [&] { k.Store(out, place, 7); });
    return Exprs{next};
  });
  ExpectSameAs({k.Finish(), k.facts}, "row vectors");
}

TEST(RowVectors, AShortLoopIsOneVector) {
  const Trial trial =
      TrialOf({.in = Primitive::kDouble, .columns = 7, .in_offsets = {0}, .before_store = {0}});
  ExpectSameAs(trial, "row vectors");
  EXPECT_THAT(trial.Explain(Gpu()), HasSubstr("vectorised row loads: applied: 7 iterations"));
}

TEST(RowVectors, RandomWalks) {
  constexpr int kWalks = 12;
  std::mt19937 random(GTEST_FLAG_GET(random_seed));
  const auto below = [&](uint32_t bound) { return static_cast<int32_t>(random() % bound); };
  const auto type = [&] { return static_cast<Primitive>(below(8)); };
  const auto offsets = [&] {
    std::vector<int32_t> some(below(3));
    for (int32_t& offset : some) offset = below(5) - 2;
    return some;
  };
  for (int i = 0; i < kWalks; ++i) {
    SCOPED_TRACE(i);
    const bool is_triangular = below(4) == 0;
    ExpectSameAs(TrialOf({type(), type(), is_triangular ? 70 + below(30) : 4 + (below(2) * 40) + below(30),
                          below(4), offsets(), offsets(), offsets(), is_triangular, below(3) == 0}),
                 "row vectors");
  }
}

// Each item counts the keys of its row, in a table of its own.
Trial Counts(bool in_groups) {
  constexpr int32_t kRows = 320;
  constexpr int32_t kColumns = 75;
  constexpr int32_t kKeys = 8;
  constexpr int32_t kMembers = 16;
  Sketch k({kRows});
  k.facts.local = {kMembers, 1, 1};
  const auto keys = k.Array("keys", Primitive::kInt, kRows * kColumns);
  const auto out = k.Array("out", Primitive::kInt, kRows * kKeys);
  const auto table = in_groups ? k.Array("table", Primitive::kInt, kMembers * kKeys, ir::Space::kLocal) : out;
  const Expr own = (in_groups ? k.Leaf(Op::kLocalId) : k.Id()) * kKeys;
  k.Repeat({.end = kKeys}, [&](Expr key) { k.Store(table, own + key, 0); });
  k.AtLine(1);
  k.Repeat({.end = k.Scalar(kColumns)}, [&](Expr t) {
    const Expr place = own + k.Load(keys, (k.Id() * kColumns) + t);
    k.Store(table, place, k.Load(table, place) + 1);
  });
  if (in_groups) {
    k.code().Do(Op::kBarrier, {}, ir::kLocalFence);
    k.Store(out, k.Id(), k.Load(table, k.Leaf(Op::kLocalId)));
  }
  Ints ints;
  for (int32_t i = 0; i < kRows * kColumns; ++i) ints[keys].push_back(i * i % 13 % kKeys);
  return {k.Finish(), k.facts, ints};
}

TEST(Edges, AFaultInARowVectorKeepsTheEarlierStores) {
  Trial trial = Counts(false);
  ExpectSame(trial, {Gpu()}, "vectorised row loads");
  trial.ints[ir::MemoryId{0}][(75 * 9) + 30] = -1000;
  ExpectSame(trial, {Gpu()}, "vectorised row loads", "line 1 of item 9, 0, 0");
}

TEST(Edges, RowVectorsBetweenBarriers) {
  Trial trial = Counts(true);
  ExpectSame(trial, {Gpu()}, "vectorised row loads");
  trial.ints[ir::MemoryId{0}][(75 * 9) + 30] = -1000;
  ExpectSame(trial, {Gpu()}, "vectorised row loads", "line 1 of item 9, 0, 0");
}

TEST(RowVectors, OnlyAGpusRowsThatLieApartHaveThem) {
  const auto applies = HasSubstr("vectorised row loads: applied");
  const Trial rows = TrialOf({.columns = 500, .in_offsets = {0}});
  EXPECT_THAT(rows.Explain(Gpu()), applies);
  EXPECT_THAT(rows.Explain(Gpu(), {.block = false}), Not(applies));
  EXPECT_THAT(rows.Explain(Cpu()), Not(applies));
  EXPECT_THAT(Trial(Filter(1 << 16, 500, Primitive::kFloat)).Explain(Gpu()),
              Not(HasSubstr("vectorised row loads")));
}

}  // namespace
}  // namespace kernlift::testing
