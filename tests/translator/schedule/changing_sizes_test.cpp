// Launches whose sizes keep changing: the short search, and the guesses at the launches to come.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <optional>
#include <utility>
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

TEST(Shortlist, ChangesTheProgramsRevisionOnlyWithASearch) {
  Trial trial(RowsTimesVector({.rows = 300, .columns = 700}));
  PlanManyLengths(trial);
  const size_t revision = trial.program().revision();
  trial.facts.scalars[kColumns] = 677;
  trial.Plan(Gpu());
  EXPECT_EQ(trial.program().revision(), revision);
  trial.facts.scalars[kColumns] = 701;
  trial.Plan(Gpu());
  EXPECT_NE(trial.program().revision(), revision);
}

class ProgressionTest : public ::testing::Test {
 protected:
  using Launch = std::pair<int32_t, uint64_t>;  // Its rows and its offset.

  bool Observe(int32_t rows, uint64_t offset) {
    trial_.facts.global[0] = rows;
    trial_.facts.scalars[kOffset] = offset;
    return progression.Observe(trial_.program(), trial_.facts);
  }

  std::vector<Launch> Foresee(size_t count) {
    std::vector<Launch> coming;
    for (const LaunchFacts& facts : progression.Foresee(trial_.program(), trial_.facts, count))
      coming.emplace_back(facts.global[0], facts.scalars[kOffset]);
    return coming;
  }

  Progression progression;

 private:
  Trial trial_{RowsTimesVector({.rows = 300, .columns = 700})};
};

TEST_F(ProgressionTest, GoesOnFromItsLastGuessAndStopsAtAnEmptyRange) {
  for (int turn = 0; turn < 4; ++turn) Observe(14 - 2 * turn, 3ULL * turn);
  EXPECT_THAT(Foresee(2), ElementsAre(Launch(6, 12), Launch(4, 15)));
  EXPECT_TRUE(Observe(6, 12));
  EXPECT_EQ(progression.ahead(), 1);
  EXPECT_THAT(Foresee(5), ElementsAre(Launch(2, 18)));
  EXPECT_THAT(Foresee(5), IsEmpty());
}

TEST_F(ProgressionTest, ForeseesAJumpAtEqualIntervalsInEachNumber) {
  for (int turn = 0; turn < 20; ++turn) Observe(100 + turn / 4, 10ULL * (turn % 3));
  EXPECT_THAT(Foresee(5),
              ElementsAre(Launch(105, 20), Launch(105, 0), Launch(105, 10), Launch(105, 20), Launch(106, 0)));
}

TEST_F(ProgressionTest, DropsItsGuessesOnceOneIsWrong) {
  for (int32_t rows = 100; rows < 110; ++rows) Observe(rows, 0);
  Foresee(8);
  EXPECT_FALSE(Observe(500, 0));
  EXPECT_EQ(progression.ahead(), 0);
  EXPECT_THAT(Foresee(1), ElementsAre(Launch(501, 0)));
}

}  // namespace
}  // namespace kernlift::testing
