// What the range of an array's elements proves, and what it must leave as it was.

#include "translator/analysis/index_arrays.h"

#include <gtest/gtest.h>

#include "tests/translator/kernels/sketch.h"
#include "translator/analysis/duration.h"
#include "translator/analysis/footprint.h"

namespace kernlift::analysis {
namespace {

using testing::Expr;
using testing::Exprs;
using testing::Sketch;

// A sparse product of 100 rows, with 700 entries and 50 columns. Its buffers are starts, columns, x and y.
class SparseRows : public ::testing::Test {
 protected:
  SparseRows() {
    Sketch k({100});
    const ir::MemoryId starts = k.Array("starts", Primitive::kInt, 101);
    const ir::MemoryId columns = k.Array("columns", Primitive::kInt, 700);
    const ir::MemoryId x = k.Array("x", Primitive::kInt, 50);
    const ir::MemoryId y = k.Array("y", Primitive::kInt, 100);
    const Exprs sum = k.For({k.Load(starts, k.Id()), k.Load(starts, k.Id() + 1)}, {0},
                            [&](Expr entry, const Exprs& state) -> Exprs {
                              return {state[0] + k.Load(x, k.Load(columns, entry))};
                            });
    k.Store(y, k.Id(), sum[0]);
    survey = SurveyOf(k.Finish());
    facts = k.facts;
  }

  Ranges With(IntRange starts, IntRange columns) {
    facts.element_ranges = {{0, starts}, {1, columns}};
    return FindRanges(*survey, facts);
  }

  std::shared_ptr<const Survey> survey;
  LaunchFacts facts;
};

TEST_F(SparseRows, ExactlyTheRangesThatFitProveTheChecks) {
  EXPECT_TRUE(FindRanges(*survey, facts).CanFault());
  EXPECT_FALSE(With({0, 700}, {0, 49}).CanFault());
  EXPECT_TRUE(With({0, 701}, {0, 49}).CanFault());
  EXPECT_TRUE(With({-1, 700}, {0, 49}).CanFault());
  EXPECT_TRUE(With({0, 700}, {0, 50}).CanFault());
  EXPECT_TRUE(With({0, 700}, {-1, 49}).CanFault());
}

TEST_F(SparseRows, AllThatAnIndexMayReachIsCopied) {
  const Ranges ranges = With({0, 700}, {0, 49});
  const std::vector<BufferUse> uses = FindFootprint(*survey, ranges, facts.buffer_lengths);
  EXPECT_EQ(uses[1].read, (Span{0, 700}));
  EXPECT_EQ(uses[2].read, (Span{0, 50}));
  EXPECT_TRUE(uses[2].surely_read.empty());
  EXPECT_TRUE(uses[3].IsFilled());
}

TEST_F(SparseRows, TheLengthOfARowStillRestsOnData) {
  const Effort blind = EstimateEffort(*survey, FindRanges(*survey, facts));
  const Effort effort = EstimateEffort(*survey, With({0, 700}, {0, 49}));
  EXPECT_FALSE(effort.is_bounded);
  EXPECT_LE(effort.steps, blind.steps);
}

TEST_F(SparseRows, RangesAreWidenedToTheLimitsOfTheirChecks) {
  const std::vector<IndexArray> arrays = FindIndexArrays(*survey);
  ASSERT_EQ(arrays.size(), 2);
  const IndexArray& columns = arrays[1];
  ASSERT_EQ(columns.buffer, 1);
  EXPECT_EQ(Coarsen({0, 0}, columns, facts), (IntRange{0, 49}));
  EXPECT_EQ(Coarsen({0, 49}, columns, facts), (IntRange{0, 49}));
  EXPECT_EQ(Coarsen({-1, 50}, columns, facts), (IntRange{-1, 50}));
  EXPECT_EQ(Coarsen({-2, 51}, columns, facts), (IntRange{INT32_MIN, INT32_MAX / 2}));
  EXPECT_EQ(Coarsen({0, INT32_MAX - 1}, columns, facts), (IntRange{0, INT32_MAX}));
  EXPECT_EQ(Coarsen({0, 700}, arrays[0], facts), (IntRange{0, 700}));
}

TEST(IndexArrays, TheNumberOfARowIsWidenedToTheLastRow) {
  for (const bool is_constant : {false, true}) {
    Sketch k({8});
    const ir::MemoryId rows = k.Array("rows", Primitive::kInt, 8);
    const ir::MemoryId table = k.Array("table", Primitive::kInt, 600);
    const Expr start = k.Load(rows, k.Id()) * (is_constant ? Expr(12) : k.Scalar(12));
    k.Store(k.Array("out", Primitive::kInt, 8), k.Id(), k.Load(table, start + k.Id()));
    const std::vector<IndexArray> arrays = FindIndexArrays(*SurveyOf(k.Finish()));
    ASSERT_EQ(arrays.size(), 1);
    EXPECT_EQ(Coarsen({0, 20}, arrays[0], k.facts), (IntRange{0, 49}));
  }
}

TEST(IndexArrays, DataThatIsWrittenOrMaskedOrOnlyTestedDoesNotCount) {
  Sketch k({8});
  const ir::MemoryId written = k.Array("written", Primitive::kInt, 8);
  const ir::MemoryId masked = k.Array("masked", Primitive::kInt, 8);
  const ir::MemoryId tested = k.Array("tested", Primitive::kInt, 8);
  k.When(k.Load(tested, k.Id()) < 3,
         [&] { k.Store(written, k.Load(written, k.Load(masked, k.Id()) & 7), 1); });
  EXPECT_TRUE(FindIndexArrays(*SurveyOf(k.Finish())).empty());
}

}  // namespace
}  // namespace kernlift::analysis
