// Each step of the pipeline on a small kernel. A file in golden/ has the kernel, the shortest schedule that
// has the step, and the kernel that results.

#include <gmock/gmock.h>

#include <set>

#include "tests/translator/kernels/nests.h"
#include "tests/translator/kernels/sketch.h"
#include "tests/translator/schedule/harness.h"
#include "tests/translator/testing/golden.h"
#include "translator/ir/printer.h"
#include "translator/schedule/pipeline.h"

namespace kernlift::testing {
namespace {

using ir::Op;

constexpr int32_t kItems = 1 << 16;

// `write` gets an input of `length` ints and an output of one int for each item.
Problem Small(int64_t length, const std::function<void(Sketch&, ir::MemoryId in, ir::MemoryId out)>& write) {
  Sketch k({kItems});
  const auto in = k.Array("in", Primitive::kInt, length);
  write(k, in, k.Array("out", Primitive::kInt, kItems));
  return {k.Finish(), k.facts};
}

Problem Lookup() {
  return Small(kItems,
               [](Sketch& k, auto in, auto out) { k.Store(out, k.Id(), k.Load(in, k.Load(in, k.Id()))); });
}

Problem Counts() {
  Sketch k({kItems});
  const auto in = k.Array("in", Primitive::kInt, kItems);
  k.Update(ir::AtomicOp::kAdd, k.Array("bins", Primitive::kInt, 16), k.Load(in, k.Id()) & 15, 1);
  return {k.Finish(), k.facts};
}

Problem Shuffle() {
  return Small(kItems, [](Sketch& k, auto in, auto out) {
    k.facts.local = {64, 1, 1};
    k.facts.local_is_derived = false;
    const auto tile = k.Array("tile", Primitive::kInt, 64, ir::Space::kLocal);
    k.Store(tile, k.Leaf(Op::kLocalId), k.Id());
    const Expr other = k.Load(in, k.Load(in, k.Id()));
    k.code().Do(Op::kBarrier, {}, ir::kLocalFence);
    k.Store(out, k.Id(), k.Load(tile, other & 63));
  });
}

Problem Differences() {
  return Small(kItems, [](Sketch& k, auto in, auto out) {
    k.Store(out, k.Id(), k.Load(in, k.Id()) - k.Load(in, Apply(Op::kMax, k.Id() - 1, 0)));
  });
}

Problem OddOnes() {
  return Small(kItems, [](Sketch& k, auto in, auto out) {
    const Expr value = k.Load(in, k.Id());
    k.When(0 < (value & 1), [&] { k.Store(out, k.Id(), (value * value) ^ 9); });
  });
}

// Each item hashes `count` elements, which are `stride` apart and start at `pitch` times its id.
Problem Hash(int32_t count, int32_t pitch, int32_t stride) {
  return Small((int64_t{kItems} * pitch) + (int64_t{count} * stride), [&](Sketch& k, auto in, auto out) {
    const Exprs hash = k.For({.end = k.Scalar(count)}, {0}, [&](Expr t, const Exprs& state) {
      return Exprs{(state[0] * 31) + k.Load(in, (k.Id() * pitch) + (t * stride))};
    });
    k.Store(out, k.Id(), hash[0]);
  });
}

// One item turns an array round by three places.
Problem Rotation() {
  Sketch k({1});
  const auto in = k.Array("in", Primitive::kInt, 100);
  const auto out = k.Array("out", Primitive::kInt, 100);
  const Expr length = k.Scalar(100);
  k.For({.end = length}, {}, [&](Expr t, const Exprs&) {
    k.Store(out, t, k.Load(in, Apply(Op::kRem, t + 3, length)));
    return Exprs{};
  });
  return {k.Finish(), k.facts};
}

Problem Chase() {
  return Small(kItems, [](Sketch& k, auto in, auto out) {
    const Exprs end = k.For({.end = k.Scalar(100)}, {0}, [&](Expr, const Exprs& place) {
      const Expr next = k.Load(in, place[0]);
      return Exprs{next ^ k.Load(in, k.Id())};
    });
    k.Store(out, k.Id(), end[0]);
  });
}

// Each item combines three fields of a record whose place it looks up.
// Each hidden layer is a slot of one private memory.
Problem Network(int32_t hidden) {
  constexpr int32_t kWidth = 256;
  Sketch k({kWidth});
  const auto weights = k.Array("weights", Primitive::kInt, int64_t{kWidth} * kWidth);
  const auto out = k.Array("out", Primitive::kInt, int64_t{kWidth} * kWidth);
  const auto layers = k.Array("layers", Primitive::kInt, kWidth, ir::Space::kPrivate);
  const Expr width = k.Scalar(kWidth);
  const auto place = [&](int32_t layer, Expr j) {
    return k.ValueOf((k.Leaf(ir::Op::kCapacity, static_cast<int64_t>(layers)) * layer) + j);
  };
  for (int32_t layer = 0; layer <= hidden; ++layer) {
    k.Repeat({.end = width}, [&](Expr j) {
      const Expr sum = k.For({.end = width}, {0}, [&](Expr i, const Exprs& total) -> Exprs {
        const Expr input =
            layer == 0 ? k.Load(weights, (k.Id() * width) + i)
                       : Expr(&k, k.code().Make(ir::Op::kLoad, ir::kI32, {place(layer - 1, i)}, layers));
        return {total[0] + (input * k.Load(weights, (i * width) + j))};
      })[0];
      if (layer == hidden) k.Store(out, (k.Id() * width) + j, sum);
      if (layer < hidden) k.code().Do(ir::Op::kStore, {place(layer, j), k.ValueOf(sum)}, layers);
    });
  }
  Problem problem{k.Finish(), k.facts};
  problem.module.memories[layers].slots = static_cast<uint32_t>(hidden);
  return problem;
}

Problem Record() {
  return Small(kItems, [](Sketch& k, auto in, auto out) {
    const Expr record = k.Load(in, k.Id());
    const Expr first = k.Load(in, record);
    const Expr second = k.Load(in, record + 1);
    k.Store(out, k.Id(), (first * second) + k.Load(in, record + 2));
  });
}

Problem EveryThird() {
  return Small(kItems, [](Sketch& k, auto in, auto out) {
    k.facts.passes = 3;
    k.When(Apply(Op::kEq, (k.Id() + k.Leaf(Op::kPassId)) % 3, 0),
           [&] { k.Store(out, k.Id(), k.Load(in, k.Id())); });
  });
}

// The products of each row with itself and the rows after it.
Problem UpperTriangle() {
  constexpr int32_t kSide = 1024;
  Sketch k({kSide});
  const auto rows = k.Array("rows", Primitive::kInt, int64_t{kSide} * kSide);
  const auto out = k.Array("out", Primitive::kInt, int64_t{kSide} * kSide);
  k.Repeat({.first = k.Id(), .end = kSide}, [&](Expr j) {
    const Exprs total = k.For({.end = kSide}, {0}, [&](Expr t, const Exprs& sum) {
      return Exprs{sum[0] + (k.Load(rows, (k.Id() * kSide) + t) * k.Load(rows, (j * kSide) + t))};
    });
    k.Store(out, (k.Id() * kSide) + j, total[0]);
  });
  return {k.Finish(), k.facts};
}

// Each item squares a row, and then subtracts the sum of the squares.
Problem ScaledRows() {
  constexpr int32_t kRows = 256;
  constexpr int32_t kColumns = 1 << 14;
  Sketch k({kRows});
  const auto rows = k.Array("rows", Primitive::kInt, int64_t{kRows} * kColumns);
  const Expr first = k.Id() * kColumns;
  const Exprs total = k.For({.end = kColumns}, {1}, [&](Expr j, const Exprs& sum) {
    const Expr element = k.Load(rows, first + j);
    k.Store(rows, first + j, element * element);
    return Exprs{sum[0] + (element * element)};
  });
  k.Repeat({.end = kColumns}, [&](Expr j) { k.Store(rows, first + j, k.Load(rows, first + j) - total[0]); });
  return {k.Finish(), k.facts};
}

struct Sample {
  std::string file;
  std::string step;
  Problem problem;
  Target target;
  std::string name;  ///< How the candidate's name starts.
};

std::vector<Sample> Samples() {
  const Target gpu = Gpu(132);
  return {
      {"remove-checks", "remove-checks", Lookup(), gpu, "plain"},
      {"size-arrays", "size-arrays", Shuffle(), gpu},
      {"privatise", "privatise", Counts(), Gpu()},
      {"work-item-loops", "work-item-loops", Shuffle(), Cpu()},
      {"tile-in-local-memory", "tile", Product({16, 64, 16}), gpu, "tile of 8 x 8 work items with 1 x 1"},
      {"tile-with-packing", "tile", Product({64, 64, 64}), Cpu(), "packed tile"},
      {"tile-as-reduction", "tile", Fourier(1 << 10), gpu, "reduction"},
      {"peel", "peel", Differences(), Cpu()},
      {"speculate", "speculate", StridedDot(1 << 16, (1 << 26) - 5), gpu},
      {"unroll", "unroll", Hash(3, 1, 1), gpu},
      {"fix", "fix", Hash(3, 1, 1), Cpu()},
      {"hint-unrolling", "hint-unrolling", Hash(500, 1, kItems), gpu},
      {"sieve", "sieve", EveryThird(), gpu},
      {"interchange", "map", Product({64, 64, 64}), gpu, "interchanged"},
      {"vectorise", "vectorise", Saxpy(kItems), Cpu()},
      {"coarsen", "coarsen", Saxpy(1 << 26), gpu},
      {"row-vectors", "row-vectors", Hash(128, 128, 1), gpu},
      {"balance-terms", "balance", NeighbourSums(1000, 9000), gpu},
      {"balance-iterations", "balance", NeighbourVisits(1000, 9000), gpu},
      {"split", "split", RowStatistics(2, 1 << 20, Primitive::kInt), gpu},
      {"flatten", "flatten", BlockedProduct(256, 8, 32, true), Cpu()},
      {"write-out", "write-out", RowsTimesVector({256, 4096, Primitive::kFloat, 4}), gpu},
      {"fuse", "fuse", GatedProduct(256, 256, 256), Cpu()},
      {"distribute", "distribute", NearestRow(256, 256), Cpu()},
      {"promote", "promote", RowSumInMemory(2, 1 << 20), gpu},
      {"unnest", "unnest", RowByRowProduct(256), Cpu()},
      {"align", "align", UpperTriangle(), gpu},
      {"fission", "fission", Network(1), Cpu()},
      {"separate", "separate", Network(2), Cpu()},
      {"detach", "detach", ScaledRows(), gpu},
      {"hoist", "hoist", Chase(), gpu},
      {"map", "map", Saxpy(1001), gpu, "plain"},
      {"reverse-odd-passes", "reverse-odd-passes", Diffusion(203, 3), Gpu()},
      {"stream", "stream", Saxpy(1 << 24), Cpu()},
      {"blend", "blend", OddOnes(), Cpu()},
      {"check-barriers", "check-barriers", Shuffle(), gpu},
      {"group-checks", "group-checks", Record(), gpu, "plain"},
      {"wrap", "wrap", Rotation(), Cpu(), "plain"},
      {"no-wrap", "no-wrap", Hash(100, 3, 1), Cpu(), "plain"},
  };
}

std::optional<schedule::Choice> ShortestWith(const Sample& sample, const Trial& trial) {
  std::optional<schedule::Choice> shortest;
  const auto steps = [](const schedule::Choice& choice) { return choice.chosen().schedule.steps().size(); };
  const size_t count = trial.Choose(sample.target).candidates.size();
  for (size_t i = 0; i < count; ++i) {
    schedule::Choice choice = trial.Choose(sample.target, {}, i);
    if (HasStep(choice.plan, sample.step) && choice.chosen().Name().starts_with(sample.name) &&
        (!shortest || steps(choice) < steps(*shortest))) {
      shortest = std::move(choice);
    }
  }
  return shortest;
}

// A rewritten nest is shown as it is before any other step.
std::string ResultOf(const schedule::Choice& choice, const Trial& trial) {
  if (!choice.chosen().schedule.Has(schedule::Level::kNest)) return ir::Print(trial.Apply(choice.plan));
  std::string text;
  for (const schedule::Choice& producer : choice.producers) text += ResultOf(producer, trial) + "\n";
  return text + ir::Print(choice.chosen().launch->survey.module);
}

TEST(Golden, Steps) {
#if defined(__clang__) || !defined(__x86_64__)
  GTEST_SKIP() << "Instructions are in the order in which GCC for x86-64 evaluates the writers' arguments.";
#endif
  for (const Sample& sample : Samples()) {
    const Trial trial = sample.problem;
    const std::optional<schedule::Choice> choice = ShortestWith(sample, trial);
    if (!choice) {
      ADD_FAILURE() << "nothing is offered for " << sample.file << ":\n" << trial.Explain(sample.target);
      continue;
    }
    ExpectGolden("--- kernel\n" + ir::Print(sample.problem.module) + "--- schedule\n" + choice->plan.Key() +
                     "--- result\n" + ResultOf(*choice, trial),
                 KERNLIFT_TESTS_DIR "/translator/schedule/golden/" + sample.file + ".txt");
  }
}

TEST(Steps, EachHasASample) {
  std::set<std::string> sampled;
  for (const Sample& sample : Samples()) sampled.insert(sample.step);
  for (const schedule::Transformation* each : schedule::ThePipeline()) {
    if (!each->step.name.empty()) {
      EXPECT_THAT(sampled, ::testing::Contains(each->step.name));
    }
  }
}

TEST(Steps, ParseInAnyOrderAndPrintByLevel) {
  EXPECT_EQ(schedule::ParseSchedule(
                "unroll  loop=2 test=3 trips=4\r\n\nmap axes=[{lowest}] padded\nremove-checks proven=01")
                .ToString(),
            "remove-checks proven=01\nmap axes=[{lowest}] padded\nunroll loop=2 test=3 trips=4\n");
}

TEST(Steps, TextThatIsNoScheduleIsRefused) {
  for (const char* text : {"", "polish\nmap", "map colour=3", "map axes=[{lowest}", "map\nunroll loop=x",
                           "map\ntile size={group=[1 2 3]}"})
    EXPECT_THROW(schedule::ParseSchedule(text), schedule::SyntaxError) << text;
}

}  // namespace
}  // namespace kernlift::testing
