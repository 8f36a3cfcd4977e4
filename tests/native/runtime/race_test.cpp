#include "native/runtime/compile/race.h"

#include <gtest/gtest.h>

#include <functional>
#include <vector>

namespace kernlift::runtime {
namespace {

// Gives how many turns each entrant had.
std::vector<int> RunRace(Race& race, size_t entrants, const std::function<double(size_t, int)>& seconds) {
  std::vector<int> turns(entrants);
  while (const std::optional<size_t> next = race.Next())
    race.Note(*next, Seconds(seconds(*next, turns.at(*next)++)));
  return turns;
}

TEST(Race, TheFastestWinsDespiteASlowFirstTurnAndNoise) {
  Race race(3);
  const auto turns = RunRace(race, 3, [](size_t entrant, int turn) {
    return std::vector{1.0, 0.8, 4.0}.at(entrant) + (entrant == 1 && turn % 2 == 0 ? 50 : 0);
  });
  EXPECT_EQ(race.Winner(), 1);
  EXPECT_EQ(turns, (std::vector{5, 5, 2}));
}

TEST(Race, TheIncumbentStaysUnlessClearlyBeaten) {
  Race race(2);
  RunRace(race, 2, [](size_t entrant, int /*turn*/) { return entrant == 0 ? 1 : 0.97; });
  EXPECT_EQ(race.Winner(), 0);
}

TEST(Race, EndsIfNoLaunchReportsItsTime) {
  Race race(2);
  int turns = 0;
  while (race.Next()) ++turns;
  EXPECT_EQ(turns, 10);
  EXPECT_EQ(race.Winner(), 0);
}

}  // namespace
}  // namespace kernlift::runtime
