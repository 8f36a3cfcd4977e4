// A kernel with barriers that is cut into regions must leave the same bytes and fault as the kernel as
// written.

#include <gmock/gmock.h>

#include "tests/translator/kernels/sketch.h"
#include "tests/translator/schedule/harness.h"

namespace kernlift::testing {
namespace {

using ir::Op;
using ::testing::HasSubstr;

void Barrier(Sketch& k) { k.code().Do(Op::kBarrier, {}, ir::kLocalFence); }

void InGroups(Sketch& k, const std::array<int32_t, 3>& local) {
  k.facts.local = local;
  k.facts.local_is_derived = false;
}

// Each work item turns the tile by a loaded distance, twice more in odd groups. A bool and a float outlast
// barriers.
Trial Turns(int32_t width) {
  constexpr int32_t kGroups = 24;
  const int32_t group_size = 2 * width;
  Sketch k({kGroups * width, 2});
  InGroups(k, {width, 2, 1});
  const auto steps = k.Array("steps", Primitive::kInt, kGroups * group_size);
  const auto data = k.Array("data", Primitive::kFloat, kGroups * group_size);
  const auto tile = k.Array("tile", Primitive::kFloat, group_size, ir::Space::kLocal);
  const Expr own = k.Leaf(Op::kLocalId, 1) * width + k.Leaf(Op::kLocalId, 0);
  const Expr place = k.Id(1) * (kGroups * width) + k.Id(0);
  const Expr first = k.Load(data, place);
  const Expr is_small = first < 1;
  const Exprs last =
      k.For({.end = k.Scalar(9) + (k.Leaf(Op::kGroupId) & 1) * 2}, {first}, [&](Expr t, const Exprs& sum) {
        k.Store(tile, own, sum[0]);
        Barrier(k);
        k.AtLine(1);
        const auto turned = [&] { return Exprs{sum[0] + k.Load(tile, k.Load(steps, place))}; };
        const Expr next = k.If(t < own, turned, [&] { return sum; })[0];
        k.When(t < 5, [&] { Barrier(k); });
        Barrier(k);
        return Exprs{next};
      });
  k.Store(data, place, k.Select(is_small, last[0], first));
  Ints ints;
  for (int32_t i = 0; i < kGroups * group_size; ++i) ints[steps].push_back(i * 7 % group_size);
  return {k.Finish(), k.facts, ints};
}

TEST(Edges, ValuesOutlastBarriersInLoopsAndBranches) {
  Trial trial = Turns(16);
  EXPECT_THAT(trial.Explain(Cpu()), HasSubstr("with 16 neighbours in the lanes of a vector"));
  for (const auto& [step, fault] : {std::pair{3, ""}, {32, "line 1 of item 25, 0, 0"}}) {
    trial.ints[ir::MemoryId{0}][25] = step;
    ExpectSame(trial, {Cpu()}, "work-item loops", fault);
    ExpectSame(trial, {Gpu()}, "checked barriers", fault);
  }
}

TEST(Groups, RowsThatFillNoVectorRunOneByOne) {
  const Trial trial = Turns(19);
  EXPECT_FALSE(RunsInLanesOnCpu(trial));
  ExpectSame(trial, {Cpu()}, "work-item loops");
}

// It is a race, which a CPU's driver lets pass.
TEST(Groups, WorkItemsThatUpdateOneElementTakeTurns) {
  Sketch k({1 << 14});
  InGroups(k, {64, 1, 1});
  const auto sums = k.Array("sums", Primitive::kInt, 256);
  const auto tile = k.Array("tile", Primitive::kInt, 64, ir::Space::kLocal);
  k.Store(tile, k.Leaf(Op::kLocalId), k.Leaf(Op::kLocalId) * 2 + 1);
  Barrier(k);
  k.Store(sums, k.Leaf(Op::kGroupId),
          k.Load(sums, k.Leaf(Op::kGroupId)) + k.Load(tile, k.Leaf(Op::kLocalId)));
  const Trial trial(k.Finish(), k.facts, {{sums, std::vector<int32_t>(256)}});
  ASSERT_TRUE(RunsInLanesOnCpu(trial));
  const std::vector<uint8_t> bytes = trial.Run(trial.Plan(Cpu()), Cpu()).buffers[0];
  EXPECT_EQ(bytes.at(0) + 256 * bytes.at(1), 64 * 64);
}

TEST(Groups, ABarrierThatOnlySomeMayReachIsLeftToTheDriver) {
  Sketch k({1 << 15});
  InGroups(k, {64, 1, 1});
  const auto data = k.Array("data", Primitive::kInt, 1 << 15);
  k.ReturnIf(k.Load(data, k.Id()) < 0);
  Barrier(k);
  k.Store(data, k.Id(), k.Id() * k.Id() + 5);
  EXPECT_THAT(Trial(k.Finish(), k.facts).Explain(Cpu()),
              HasSubstr("work-item loops: not applied: not all of a group are sure to reach the barrier"));
}

}  // namespace
}  // namespace kernlift::testing
