// What the analyses must be able to show, and the nearest launches of which they must not.

#include <gtest/gtest.h>

#include "tests/translator/kernels/sketch.h"
#include "tests/translator/testing/text.h"
#include "translator/analysis/footprint.h"
#include "translator/analysis/independence.h"

namespace kernlift::analysis {
namespace {

using ir::Op;
using testing::Expr;
using testing::Exprs;
using testing::Sketch;
using Writes = std::function<void(Sketch&, ir::MemoryId out)>;

struct Verdict {
  bool can_fault = false;
  bool is_independent = false;
  BufferUse use;
};

Verdict Analyse(const ir::Module& module, const LaunchFacts& facts) {
  const Survey survey(module);
  const Ranges ranges = FindRanges(survey, facts);
  return {ranges.CanFault(), FindOverlap(ranges) == nullptr,
          FindFootprint(survey, ranges, facts.buffer_lengths)[0]};
}

Verdict Analyse(const std::vector<int32_t>& range, int64_t length, const Writes& writes) {
  Sketch k(range);
  writes(k, k.Array("out", Primitive::kInt, length));
  return Analyse(k.Finish(), k.facts);
}

// The kernel needs exactly `length` elements.
Verdict ExpectTight(const std::vector<int32_t>& range, int64_t length, const Writes& writes) {
  EXPECT_TRUE(Analyse(range, length - 1, writes).can_fault);
  const Verdict verdict = Analyse(range, length, writes);
  EXPECT_FALSE(verdict.can_fault);
  EXPECT_EQ(verdict.use.written.end, length);
  return verdict;
}

TEST(Precision, RowsAndColumnsFillTheirMatrix) {
  const Verdict verdict = ExpectTight(
      {30, 7}, 210, [](Sketch& k, ir::MemoryId out) { k.Store(out, k.Id(0) * k.Scalar(7) + k.Id(1), 1); });
  EXPECT_TRUE(verdict.is_independent);
  EXPECT_TRUE(verdict.use.IsFilled());
}

TEST(Precision, OverlappingRowsAreDependent) {
  EXPECT_FALSE(ExpectTight({30, 7}, 181, [](Sketch& k, ir::MemoryId out) {
                 k.Store(out, k.Id(0) * k.Scalar(6) + k.Id(1), 1);
               }).is_independent);
}

TEST(Precision, GuardBoundsAPaddedRangeTakenApart) {
  const Verdict verdict = ExpectTight({256}, 210, [](Sketch& k, ir::MemoryId out) {
    const Expr n = k.Scalar(7);
    k.When(k.Id() < k.Scalar(210), [&] { k.Store(out, k.Id() % n * 30 + k.Id() / n, 1); });
  });
  EXPECT_TRUE(verdict.is_independent);
  EXPECT_FALSE(verdict.use.IsFilled());
}

TEST(Precision, InterleavedStoresFillOnlyTogether) {
  for (const int parts : {2, 3}) {
    const Verdict verdict = ExpectTight({10}, 27 + parts, [&](Sketch& k, ir::MemoryId out) {
      for (int part = 0; part < parts; ++part) k.Store(out, k.Id() * 3 + part, 1);
    });
    EXPECT_TRUE(verdict.is_independent);
    EXPECT_EQ(verdict.use.IsFilled(), parts == 3);
  }
}

TEST(Precision, ALoopFillsARowUnlessItCanStopOrSkip) {
  enum class Twist : uint8_t { kNone, kBreaks, kSkips, kIsShort };
  for (const Twist twist : {Twist::kNone, Twist::kBreaks, Twist::kSkips, Twist::kIsShort}) {
    const Verdict verdict = Analyse({5}, 60, [&](Sketch& k, ir::MemoryId out) {
      const ir::MemoryId in = k.Array("in", Primitive::kInt, 12);
      k.Repeat({0, k.Scalar(twist == Twist::kIsShort ? 11 : 12)}, [&](Expr t) {
        const auto store = [&] { k.Store(out, k.Id() * 12 + t, 1); };
        if (twist == Twist::kBreaks) k.BreakIf(k.Load(in, t) < 0, {});
        twist == Twist::kSkips ? k.When(k.Load(in, t) < 0, store) : store();
      });
    });
    EXPECT_EQ(verdict.use.IsFilled(), twist == Twist::kNone) << static_cast<int>(twist);
  }
}

TEST(Precision, AKernelThatMayFaultFillsOnlyIfItDoesNot) {
  const Verdict verdict = Analyse({5}, 5, [](Sketch& k, ir::MemoryId out) {
    k.Store(out, k.Id(), 100 / k.Load(k.Array("in", Primitive::kInt, 5), k.Id()));
  });
  EXPECT_EQ(verdict.use.fill, BufferUse::Fill::kUnlessFault);
}

TEST(Precision, UpdatesOfSeparateElementsKeepTheirOwnCombiners) {
  const Verdict verdict = Analyse({8}, 5, [](Sketch& k, ir::MemoryId out) {
    k.Update(ir::AtomicOp::kMax, out, 4, k.Id());
    k.Update(ir::AtomicOp::kAdd, out, k.Id() & 3, 1);
  });
  ASSERT_EQ(verdict.use.atomics.size(), 2);
  EXPECT_EQ(verdict.use.atomics[0].span, (Span{0, 4}));
  EXPECT_EQ(verdict.use.atomics[0].combiner, Combiner::kAdd);
  EXPECT_EQ(verdict.use.atomics[1].combiner, Combiner::kMax);
  EXPECT_FALSE(verdict.use.atomics_follow_stores);
}

TEST(Precision, UpdatesThatDoNotCommuteOrAreReadObserveTheirAtomics) {
  EXPECT_TRUE(Analyse({8}, 1, [](Sketch& k, ir::MemoryId out) {
                k.Update(ir::AtomicOp::kMax, out, 0, k.Id());
                k.Update(ir::AtomicOp::kAdd, out, 0, 1);
              }).use.ObservesAtomics());
  const Verdict read = Analyse({8}, 1, [](Sketch& k, ir::MemoryId out) {
    k.Store(k.Array("seen", Primitive::kInt, 8), k.Id(), k.Load(out, 0));
    k.Update(ir::AtomicOp::kAdd, out, 0, 1);
  });
  EXPECT_TRUE(read.use.ObservesAtomics());
  EXPECT_TRUE(read.use.atomics_follow_stores);
}

TEST(Precision, ADoublingCounterStaysPositiveUnlessItCanWrap) {
  for (const int32_t end : {256, (1 << 30) + 1}) {
    const Verdict verdict = Analyse({64}, 64, [&](Sketch& k, ir::MemoryId out) {
      schedule::Writer& code = k.code();
      const ir::BlockId header = code.AddBlock();
      const Expr step{&k, code.AddParameter(header, ir::kI32)};
      code.Jump(header, {code.Int(1)});
      code.MoveTo(header);
      k.ReturnIf(k.Make(Op::kNot, ir::kBool, {step < k.Scalar(end)}));
      k.When(testing::Apply(Op::kLe, step, k.Id()), [&] { k.Store(out, k.Id() - step, 1); });
      code.Jump(header, {(step * 2).id});
      code.MoveTo(code.AddBlock());
    });
    EXPECT_EQ(verdict.can_fault, end != 256);
  }
}

TEST(Precision, LoopsCountInEveryStyle) {
  for (const bool tests_last : {false, true}) {
    for (const testing::Counting& style : std::vector<testing::Counting>{
             {0, 12}, {0, 11, 1, Op::kLe}, {2, 14, 3, Op::kNe}, {11, 0, -1, Op::kLe, true}}) {
      EXPECT_TRUE(ExpectTight({5}, 60, [&](Sketch& k, ir::MemoryId out) {
                    testing::Counting counting = style;
                    counting.end = k.Scalar(style.end.literal);
                    counting.tests_last = tests_last;
                    k.Repeat(counting, [&](Expr t) { k.Store(out, t * 5 + k.Id(), 1); });
                  }).is_independent);
    }
  }
}

TEST(Precision, ChunksEndAtAMinimum) {
  EXPECT_TRUE(
      ExpectTight({8}, 75, [](Sketch& k, ir::MemoryId out) {
        const Expr first = k.Id() * 10;
        k.Repeat({first, Apply(Op::kMin, first + 10, k.Scalar(75))}, [&](Expr i) { k.Store(out, i, 1); });
      }).is_independent);
}

TEST(Precision, GridStrideLoopsAreIndependent) {
  EXPECT_TRUE(
      ExpectTight({8}, 75, [](Sketch& k, ir::MemoryId out) {
        k.Repeat({k.Id(), k.Scalar(75), k.Leaf(Op::kGlobalSize)}, [&](Expr i) { k.Store(out, i, 1); });
      }).is_independent);
}

TEST(Precision, HalvingStrideStaysInsideItsGroup) {
  ExpectTight({64}, 16, [](Sketch& k, ir::MemoryId out) {
    k.facts.local[0] = 16;
    const Expr member = k.Leaf(Op::kLocalId);
    k.For({.end = 4}, {k.Leaf(Op::kLocalSize) / 2}, [&](Expr, const Exprs& stride) {
      k.When(member < stride[0], [&] { k.Store(out, member + stride[0], 1); });
      return Exprs{stride[0] / 2};
    });
  });
}

TEST(Precision, HalvesThatTakeTurnsAreIndependent) {
  for (const int flip : {-1, 0}) {
    const Verdict verdict = Analyse({20}, 40, [&](Sketch& k, ir::MemoryId out) {
      k.facts.passes = 9;
      const Expr pass = k.Leaf(Op::kPassId);
      k.When(0 < k.Id(), [&] {
        k.Store(out, ((pass ^ flip) & 1) * 20 + k.Id(), k.Load(out, (pass & 1) * 20 + k.Id() - 1));
      });
    });
    EXPECT_FALSE(verdict.can_fault);
    EXPECT_EQ(verdict.is_independent, flip == -1);
  }
}

TEST(Precision, GuardOnAWrappedSumProvesNothing) {
  EXPECT_TRUE(Analyse({8}, 4, [](Sketch& k, ir::MemoryId out) {
                const Expr big = k.Scalar(INT32_MAX - 4);
                k.When(k.Id() + big < big + 4, [&] { k.Store(out, k.Id(), 1); });
              }).can_fault);
}

TEST(Precision, CalleesKnowTheirArguments) {
  const ir::Module module = testing::ValidModule(R"(form scalar
memory @out global int
site ^0 "E" "()V"
func @run() {
  %i = global_id 0
  %j = add %i, 3
  call @put, %i
  call @put, %j
  return
}
func @put(%index: i32) {
  %length = buffer_length @out
  %inside = below %index, %length
  check ^0, %inside
  store @out, %index, 1
  return
})");
  EXPECT_FALSE(Analyse(module, {.global = {5, 1, 1}, .buffer_lengths = {8}}).can_fault);
  EXPECT_TRUE(Analyse(module, {.global = {5, 1, 1}, .buffer_lengths = {7}}).can_fault);
}

TEST(Precision, CycleWithTwoEntriesProvesNothingOfItsValues) {
  const ir::Module module = testing::ValidModule(R"(form scalar
memory @out global int
site ^0 "E" "()V"
func @run() {
  %i = global_id 0
  %odd = eq %i, 1
  branch %odd, left(0), right(0)
left(%x: i32):
  %fits = below %x, 4
  check ^0, %fits
  jump right(%x)
right(%y: i32):
  %next = add %y, 1
  jump left(%next)
})");
  EXPECT_TRUE(Analyse(module, {.global = {2, 1, 1}, .buffer_lengths = {4}}).can_fault);
}

}  // namespace
}  // namespace kernlift::analysis
