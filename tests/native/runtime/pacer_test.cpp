#include "native/runtime/queue/pacer.h"

#include <gtest/gtest.h>

#include <random>

namespace kernlift::runtime {
namespace {

Target Cpu() {
  Target device = Target::Cpu();
  device.compute_units = 2;
  return device;
}

LaunchPlan Plan(std::array<size_t, 3> groups, Effort effort) {
  return {.dimensions = 3,
          .global = {4 * groups[0], 2 * groups[1], groups[2]},
          .local = {4, 2, 1},
          .effort = effort};
}

size_t GroupsIn(const WorkRange& part) { return part.global[0] / 4 * (part.global[1] / 2) * part.global[2]; }

TEST(Pacer, CutsOnlyWhatWouldKeepSomeoneWaiting) {
  Speed speed;
  speed.Note(1e9, Seconds(1));
  const auto cuts = [&](Effort effort, Contention contention) {
    return Pacer(Plan({1000, 1, 1}, effort), Cpu(), speed, contention).ShouldCut();
  };
  EXPECT_FALSE(cuts({.steps = 5e8}, {}));
  EXPECT_TRUE(cuts({.steps = 5e8}, {.has_other_threads = true}));
  EXPECT_TRUE(cuts({.steps = 5e9}, {}));
  EXPECT_FALSE(cuts({.steps = 1e6}, {.has_watchdog = true}));
  EXPECT_TRUE(cuts({.steps = 1e6, .is_bounded = false}, {.has_watchdog = true}));
}

TEST(Pacer, CountsMoreGroupsThanFitIn32Bits) {
  const LaunchPlan plan = Plan({1 << 16, 1 << 16, 1}, {.is_bounded = false});
  Pacer pacer(plan, Cpu(), Speed(), {.has_watchdog = true});
  uint64_t groups = 0;
  while (const std::optional<WorkRange> part = pacer.Next()) {
    groups += uint64_t{part->global[0] / 4} * (part->global[1] / 2);
    pacer.Note(Seconds(1e-3));
  }
  EXPECT_EQ(groups, uint64_t{1} << 32);
}

TEST(Pacer, GivesEveryGroupOnceWhateverThePartsTake) {
  std::mt19937 random(GTEST_FLAG_GET(random_seed));
  const Speed speed;
  for (int round = 0; round < 300; ++round) {
    const std::array<size_t, 3> groups{3 + random() % 20, 1 + random() % 9, 1 + random() % 5};
    const LaunchPlan plan = Plan(groups, {.is_bounded = false});
    Pacer pacer(plan, Cpu(), speed, {.has_watchdog = true});
    std::vector<int> runs(groups[0] * groups[1] * groups[2]);
    while (const std::optional<WorkRange> part = pacer.Next()) {
      for (size_t i = 0; i < GroupsIn(*part); ++i) {
        const size_t x = part->offset[0] / 4 + i % (part->global[0] / 4);
        const size_t y = part->offset[1] / 2 + i / (part->global[0] / 4) % (part->global[1] / 2);
        const size_t z = part->offset[2] + i / (part->global[0] / 4) / (part->global[1] / 2);
        ASSERT_TRUE(x < groups[0] && y < groups[1]);
        ++runs.at((z * groups[1] + y) * groups[0] + x);
      }
      pacer.Note(Seconds(1e-3 * static_cast<double>(1 + random() % 100)));
    }
    ASSERT_EQ(runs, std::vector<int>(runs.size(), 1));
  }
}

TEST(Pacer, GrowsItsPartsUntilTheyAreFewButShort) {
  constexpr Seconds kGroupTime{1e-4};
  const Speed speed;
  const LaunchPlan plan = Plan({100'000, 1, 1}, {.is_bounded = false});
  Pacer pacer(plan, Cpu(), speed, {.has_watchdog = true});
  int parts = 0;
  for (; const std::optional<WorkRange> part = pacer.Next(); ++parts) {
    const Seconds time = static_cast<double>(GroupsIn(*part)) * kGroupTime;
    EXPECT_LT(time, Seconds(0.06));
    pacer.Note(time);
  }
  EXPECT_LT(parts, 220);
}

TEST(Speed, GivesUpAfterTheSecondResetButOnlyForItemsAsLong) {
  const LaunchPlan plan = Plan({100, 1, 1}, {.steps = 1e9});
  Speed speed;
  speed.NoteReset(plan, false);
  EXPECT_FALSE(speed.WouldReset(plan));
  speed.NoteReset(plan, false);
  EXPECT_TRUE(speed.WouldReset(plan));
  EXPECT_FALSE(speed.WouldReset(Plan({100, 1, 1}, {.steps = 1e6})));
}

}  // namespace
}  // namespace kernlift::runtime
