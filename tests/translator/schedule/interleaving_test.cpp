// Lanes that take their elements out of whole vectors must leave the same bytes as the kernel as written.

#include <gmock/gmock.h>

#include <random>

#include "tests/translator/kernels/sketch.h"
#include "tests/translator/schedule/harness.h"
#include "translator/ir/walk.h"

namespace kernlift::testing {
namespace {

using ir::Op;

// Each item has a record of `stride` elements in each array, which ends with the last element in use. It
// reads some fields of one record, and then sets or updates some of the other.
struct Records {
  Primitive element = Primitive::kInt;
  int32_t stride = 3;
  std::vector<int32_t> read = {0, 1, 2};
  std::vector<int32_t> written = {0, 1, 2};
  bool updates = false;
  bool is_reversed = false;
  int rounds = 60;  // Of arithmetic: enough for lanes to be chosen even where they go one by one.
};

Trial TrialOf(const Records& records) {
  constexpr int32_t kItems = 16400;
  Sketch k({kItems});
  const auto length = [&](const std::vector<int32_t>& fields) {
    return ((kItems - 1) * records.stride) + std::ranges::max(fields) + 1;
  };
  const auto in = k.Array("in", records.element, length(records.read));
  const auto out = k.Array("out", records.element, length(records.written));
  const ir::Type type = ir::TypeOf(records.element);
  const auto as = [&](Expr value, ir::Type wanted) {
    return k.TypeOf(value) == wanted ? value : k.Convert(value, wanted);
  };
  const Expr first = (records.is_reversed ? (kItems - 1) - k.Id() : k.Id()) * k.Scalar(records.stride);
  Expr state = k.Id();
  for (const int32_t field : records.read) state = (state * 3) + as(k.Load(in, first + field), ir::kI32);
  for (int round = 0; round < records.rounds; ++round) state = (state * 5) ^ round;
  for (const int32_t field : records.written) {
    state = (state * 7) + (records.updates ? as(k.Load(out, first + field), ir::kI32) : 1);
    k.Store(out, first + field, as(state, type));
  }
  return {k.Finish(), k.facts};
}

// How many of the accesses in lanes take one element each.
int CountSingles(const Records& records, Op op) {
  const Trial trial = TrialOf(records);
  const ir::Module module = trial.Apply(trial.Plan(Cpu()));
  const auto wide = std::ranges::find(module.functions, "items", &ir::Function::name);
  if (wide == module.functions.end()) throw std::logic_error("the kernel does not run in lanes");
  int singles = 0;
  ir::ForEachInstruction(*wide, [&](const ir::Instruction& access) {
    if (access.op == op)
      singles += wide->values[op == Op::kLoad ? access.result() : access.operands[1]].type.lanes == 1 ? 1 : 0;
  });
  return singles;
}

TEST(Interleaving, WholeRecordsMoveAsVectors) {
  for (const Records& records :
       {Records{}, Records{.updates = true}, Records{.read = {1}, .is_reversed = true}}) {
    EXPECT_EQ(CountSingles(records, Op::kLoad), 0);
    EXPECT_EQ(CountSingles(records, Op::kStore), 0);
  }
}

TEST(Interleaving, FieldsThatNoItemWritesAreNotStored) {
  const Records records{.written = {0, 2}};
  EXPECT_GT(CountSingles(records, Op::kStore), 0);
  ExpectSame(TrialOf(records), {Cpu()}, "vectorisation");
}

TEST(Interleaving, LittleWorkOnLongRecordsStaysScalar) {
  const auto explain = [](int32_t stride) {
    return TrialOf({.stride = stride, .read = {0, 1}, .written = {0, 1}, .rounds = 0}).Explain(Cpu());
  };
  EXPECT_THAT(explain(2), ::testing::HasSubstr("vectorisation: applied"));
  EXPECT_THAT(explain(4), ::testing::HasSubstr("vectorisation: not applied"));
}

TEST(Edges, InterleavedVectorsEndWithTheLastElementInUse) {
  ExpectSame(TrialOf({.element = Primitive::kByte, .stride = 4, .read = {0}, .written = {3, 1, 0, 2}}),
             {Cpu()}, "vectorisation");
}

TEST(Edges, AnInterleavedFieldIsUpdatedTwice) {
  ExpectSame(TrialOf({.element = Primitive::kShort, .written = {0, 1, 2, 1}, .updates = true}), {Cpu()},
             "vectorisation");
}

TEST(Interleaving, RandomRecords) {
  constexpr int kKernels = 12;
  std::mt19937 random(GTEST_FLAG_GET(random_seed));
  const auto below = [&](int32_t bound) {
    return static_cast<int32_t>(random() % static_cast<uint32_t>(bound));
  };
  for (int i = 0; i < kKernels; ++i) {
    SCOPED_TRACE(i);
    Records records{static_cast<Primitive>(below(8)), 2 + below(3), {}, {}, below(2) == 0, below(3) == 0};
    for (int32_t count = 1 + below(4); count > 0; --count) records.read.push_back(below(2 * records.stride));
    for (int32_t field = below(4) == 0 ? 1 : 0; field < records.stride; ++field)
      records.written.push_back(field);
    std::ranges::shuffle(records.written, random);
    ExpectSame(TrialOf(records), {Cpu()}, "vectorisation");
  }
}

}  // namespace
}  // namespace kernlift::testing
