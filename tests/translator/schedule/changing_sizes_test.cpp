// Launches whose sizes keep changing: the short search, and the guesses at the launches to come.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <optional>
#include <vector>

#include "tests/translator/kernels/nests.h"
#include "tests/translator/schedule/harness.h"
#include "translator/api/progression.h"

namespace kernlift::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

constexpr size_t kOffset = 0;
constexpr size_t kColumns = 1;

// It has planned launches of 600 to 639 columns, and its matrix has room for 700.
void PlanManyLengths(Trial& trial, const Options& options = {}) {
  for (uint64_t columns = 600; columns < 640; ++columns) {
    trial.facts.scalars[kColumns] = columns;
    trial.Plan(Gpu(), options);
  }
}

TEST(Shortlist, ServesANewLengthWithThePlainKernelsResults) {
  Trial trial(RowsTimesVector({.rows = 300, .columns = 700}));
  EXPECT_FALSE(trial.program().PlanLikeEarlier(trial.facts, Gpu(), {}));
  PlanManyLengths(trial);
  trial.facts.scalars[kColumns] = 677;
  const LaunchPlan plan = trial.program().PlanLikeEarlier(trial.facts, Gpu(), {}).value_or(LaunchPlan());
  const LaunchPlan searched = trial.Choose(Gpu()).plan;
  ASSERT_TRUE(plan.is_tuned);
  EXPECT_EQ(plan.buffers[0].read, searched.buffers[0].read);
  EXPECT_TRUE(trial.Run(plan, Gpu()).buffers == trial.RunPlain().buffers);
}

TEST(Shortlist, GivesWayToAFullSearchForALaunchThatIsRepeated) {
  Trial trial(RowsTimesVector({.rows = 300, .columns = 700}));
  PlanManyLengths(trial);
  EXPECT_TRUE(trial.Plan(Gpu()).is_hasty);
  trial.facts.is_repeated = true;
  EXPECT_FALSE(trial.Plan(Gpu()).is_hasty);
}

TEST(Shortlist, LeavesOutNoCheckThatANewLengthNeeds) {
  Trial trial(RowsTimesVector({.rows = 300, .columns = 700}));
  PlanManyLengths(trial);
  trial.facts.scalars[kColumns] = 701;
  EXPECT_FALSE(trial.program().PlanLikeEarlier(trial.facts, Gpu(), {}));
  EXPECT_FALSE(trial.Plan(Gpu()).cannot_fault);
}

TEST(Shortlist, HasNoSayInTheOrderOfASum) {
  Trial trial(RowsTimesVector({.rows = 300, .columns = 700}));
  const Options reorder{.fast_math = true, .reorder = true};
  PlanManyLengths(trial);
  PlanManyLengths(trial, reorder);
  trial.facts.scalars[kColumns] = 677;
  EXPECT_FALSE(trial.program().PlanLikeEarlier(trial.facts, Gpu(), reorder));
}

class ProgressionTest : public ::testing::Test {
 protected:
  // The numbers of rows of the launches that are foreseen after this one.
  std::vector<int32_t> Foresee(int32_t rows, uint64_t offset) {
    trial_.facts.global[0] = rows;
    trial_.facts.scalars[kOffset] = offset;
    std::vector<int32_t> coming;
    for (const LaunchFacts& facts : progression_.Foresee(trial_.program(), trial_.facts)) {
      coming.push_back(facts.global[0]);
      last_offset = facts.scalars[kOffset];
    }
    return coming;
  }

  uint64_t last_offset = 0;

 private:
  Trial trial_{RowsTimesVector({.rows = 300, .columns = 700})};
  Progression progression_;
};

TEST_F(ProgressionTest, GuessesMoreAsItsGuessesComeTrueAndStopsAtAnEmptyRange) {
  EXPECT_THAT(Foresee(24, 0), IsEmpty());
  EXPECT_THAT(Foresee(22, 3), IsEmpty());
  EXPECT_THAT(Foresee(20, 6), ElementsAre(18, 16, 14, 12));
  EXPECT_EQ(last_offset, 18);
  EXPECT_THAT(Foresee(10, 21), ElementsAre(8, 6, 4, 2));
  EXPECT_THAT(Foresee(1000, 0), IsEmpty());
}

TEST_F(ProgressionTest, GoesOnWhereANumberThatStayedHasJumped) {
  Foresee(100, 5);
  Foresee(101, 5);
  EXPECT_EQ(Foresee(102, 5).size(), 4);
  EXPECT_EQ(Foresee(105, 6).size(), 3);
  EXPECT_EQ(last_offset, 6);
}

TEST_F(ProgressionTest, RestsOnceItsGuessesAreOfNoUse) {
  Foresee(100, 0);
  Foresee(101, 0);
  EXPECT_EQ(Foresee(102, 0).size(), 4);
  for (int32_t rows = 103; rows < 110; ++rows) EXPECT_THAT(Foresee(rows, 0), IsEmpty());
}

}  // namespace
}  // namespace kernlift::testing
