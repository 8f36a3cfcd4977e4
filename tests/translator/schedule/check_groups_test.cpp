// Checks that share a branch must still stop an item at the first that fails, with its earlier stores done
// and nothing read outside an array.

#include <gmock/gmock.h>

#include <random>

#include "tests/translator/kernels/sketch.h"
#include "tests/translator/schedule/harness.h"
#include "translator/support/format.h"

namespace kernlift::testing {
namespace {

using ir::Op;

constexpr int32_t kLookups = 37;
constexpr int32_t kTable = 61;
constexpr int32_t kVictim = 21;

// A kernel whose items look up records. Each load has a line of its own, and a scalar for its array's length.
struct Lookups {
  Lookups() {
    for (int32_t i = 0; i < kTable; ++i) ints[table].push_back(i * 7 % (kTable - 9));
    for (int32_t i = 0; i < 2 * kLookups; ++i) ints[starts].push_back(i % 40);
  }

  Expr Start(int32_t which) { return k.Load(starts, (k.Id() * 2) + which); }
  Expr Entry(Expr index) {
    k.AtLine(++line);
    k.Check(Apply(Op::kBelow, index, length));
    return k.Make(Op::kLoad, ir::kI32, {index}, static_cast<int64_t>(table));
  }
  Trial Make() { return {k.Finish(), k.facts, ints}; }

  Sketch k{{kLookups}};
  ir::MemoryId starts = k.Array("starts", Primitive::kInt, int64_t{2} * kLookups);
  ir::MemoryId table = k.Array("table", Primitive::kInt, kTable);
  ir::MemoryId out = k.Array("out", Primitive::kInt, kLookups);
  Expr length = k.Scalar(kTable);
  Ints ints;
  int line = 0;
};

// Line 0 stands for no fault.
void ExpectFault(Trial& trial, int32_t first, int32_t second, int line) {
  std::vector<int32_t>& starts = trial.ints.begin()->second;
  starts[size_t{2} * kVictim] = first;
  starts[(size_t{2} * kVictim) + 1] = second;
  ExpectSame(trial, {Gpu()}, "grouped checks",
             line == 0 ? "" : Format("line {} of item {}, 0, 0", line, kVictim));
}

// How often an item that passes its checks branches.
int CountBranches(const Trial& trial) {
  const ir::Module module = trial.Apply(trial.Plan(Gpu()));
  int count = 0;
  for (const ir::Block& block : module.functions[ir::kKernelFunction].blocks) {
    if (block.terminator.exit == ir::Exit::kUnreachable) continue;
    count += static_cast<int>(std::ranges::count(block.instructions, Op::kCheck, &ir::Instruction::op));
    if (block.terminator.exit == ir::Exit::kBranch) ++count;
  }
  // One keeps out the padding.
  return count - 1;
}

TEST(Edges, TheFieldsOfARecordAreTestedAtItsEnds) {
  Lookups l;
  const Expr record = l.Start(0);
  Expr sum = l.k.Id();
  for (const int32_t field : {1, 0, 3, 2, 4}) sum = (sum * 3) + l.Entry(record + field);
  l.k.Store(l.out, l.k.Id(), sum);
  Trial trial = l.Make();
  EXPECT_EQ(CountBranches(trial), 1);
  ExpectFault(trial, kTable - 5, 0, 0);
  ExpectFault(trial, kTable - 4, 0, 5);
  ExpectFault(trial, kTable - 2, 0, 3);
  ExpectFault(trial, -1, 0, 2);
  ExpectFault(trial, INT32_MAX, 0, 1);
  ExpectFault(trial, -3, 0, 1);
}

TEST(Edges, ACheckOfALaterStageMayBeTheFirstToFail) {
  Lookups l;
  l.ints[l.table].back() = kTable;
  const Expr first = l.Start(0);
  const Expr second = l.Start(1);
  const Expr left = l.Entry(l.Entry(first));
  l.k.Store(l.out, l.k.Id(), left - l.Entry(l.Entry(second)));
  Trial trial = l.Make();
  EXPECT_EQ(CountBranches(trial), 2);
  ExpectFault(trial, kTable - 1, 1 << 28, 2);
  ExpectFault(trial, 0, 1 << 28, 3);
  ExpectFault(trial, 0, kTable - 1, 4);
  ExpectFault(trial, -1, kTable - 1, 1);
}

TEST(Edges, NoCheckPassesAStoreThatOthersSee) {
  Lookups l;
  const Expr first = l.Start(0);
  const Expr second = l.Start(1);
  for (const Expr record : {first, second}) {
    const Expr head = l.Entry(record);
    l.k.Store(l.out, l.k.Id(), head + l.Entry(record + 1) + l.k.Load(l.out, l.k.Id()));
  }
  Trial trial = l.Make();
  EXPECT_EQ(CountBranches(trial), 2);
  ExpectFault(trial, 3, kTable - 1, 4);
  ExpectFault(trial, kTable - 1, 3, 2);
}

TEST(Edges, ChecksPassAPrivateStoreUnlessTheyReadItsMemory) {
  Lookups l;
  const auto own = l.k.Array("own", Primitive::kInt, 2, ir::Space::kPrivate);
  const Expr first = l.Start(0);
  const Expr second = l.Start(1);
  l.k.Store(own, 0, second);
  l.k.Store(own, 1, second);
  l.k.Store(own, l.k.Id() & 1, l.Entry(first));
  const Expr next = l.Entry(first + 1);
  const Expr kept = l.k.Load(own, (l.k.Id() + 1) & 1);
  l.k.Store(own, (l.k.Id() + 1) & 1, 0);
  l.k.Store(l.out, l.k.Id(), next + l.Entry(kept) + l.k.Load(own, second & 1));
  Trial trial = l.Make();
  EXPECT_EQ(CountBranches(trial), 2);
  ExpectFault(trial, 3, 5, 0);
  ExpectFault(trial, 3, kTable, 3);
  ExpectFault(trial, kTable - 1, kTable, 2);
}

// The load at `second` needs no check of its own, since a branch and the user's test prove its index.
TEST(Edges, ALoadWaitsForTheCheckThatProvedIt) {
  Lookups l;
  const Expr first = l.Start(0);
  const Expr second = l.Start(1);
  const Expr deep = l.Entry(l.Entry(first)) & 31;
  l.k.When(second < deep, [&] {
    const Expr outer = l.Entry(l.Entry(first + 1));
    l.k.AtLine(9);
    l.k.Check(Apply(Op::kLe, outer & 0xffff, second));
    const Expr proven = l.Entry(second);
    l.k.Store(l.out, l.k.Id(), proven + l.Entry(first + 2));
  });
  Trial trial = l.Make();
  std::ranges::fill(trial.ints[l.starts], kTable - 9);
  ExpectFault(trial, 1, -(1 << 28), 9);
}

TEST(CheckGroups, AScalarBeyondTheBufferIsNoLength) {
  Lookups l;
  const Expr record = l.Start(0);
  const Expr head = l.Entry(record);
  l.k.Store(l.out, l.k.Id(), head + l.Entry(record + 1) + l.Entry(record + 2));
  Trial trial = l.Make();
  EXPECT_TRUE(HasStep(trial.Plan(Gpu()), "group-checks", "lengths="));
  EXPECT_FALSE(HasStep(trial.Plan(Cpu()), "group-checks"));
  trial.facts.scalars[0] = kTable + 1;
  EXPECT_FALSE(HasStep(trial.Plan(Gpu()), "group-checks", "lengths="));
}

TEST(Edges, RandomLookupsFailAsWritten) {
  constexpr int kKernels = 4;
  std::mt19937 random(GTEST_FLAG_GET(random_seed));
  const auto below = [&](size_t bound) { return static_cast<int32_t>(random() % bound); };
  for (int kernel = 0; kernel < kKernels; ++kernel) {
    Lookups l;
    l.k.facts.global[0] = 1;
    Exprs values{l.Start(0), l.Start(1)};
    Expr sum = l.Entry(values[0]);
    sum = sum + l.Entry(values[1]);
    for (int load = 0; load < 40; ++load) {
      const Expr base = values[below(values.size())];
      values.push_back(l.Entry(base + below(4)));
      sum = (sum * 3) + values.back();
      if (below(24) == 0) l.k.Store(l.out, 0, sum);
    }
    l.k.Store(l.out, 0, sum);
    Trial trial = l.Make();
    for (int poison = 0; poison < 12; ++poison) {
      ExpectSame(trial, {Gpu()}, "grouped checks", trial.RunPlain().fault);
      trial.ints[l.table][below(kTable)] = std::array{-1, kTable - 2, INT32_MAX, 1 << 28}.at(below(4));
    }
  }
}

}  // namespace
}  // namespace kernlift::testing
