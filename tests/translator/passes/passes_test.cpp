#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "tests/translator/testing/interpreter.h"
#include "tests/translator/testing/random_module.h"
#include "tests/translator/testing/text.h"
#include "translator/ir/printer.h"
#include "translator/ir/validator.h"
#include "translator/ir/walk.h"
#include "translator/passes/inline_calls.h"
#include "translator/passes/pipeline.h"
#include "translator/passes/simplify.h"
#include "translator/support/format.h"
#include "translator/types/codes.h"

namespace kernlift::passes {
namespace {

using ::testing::HasSubstr;
using ::testing::IsEmpty;

std::vector<testing::Outcome> Outcomes(const ir::Module& module) {
  std::vector<testing::Outcome> outcomes;
  for (const int32_t item : {0, 1, 2, 3, 7, 32, 100})
    outcomes.push_back(testing::Interpret(module, item, 7 - item % 2));
  return outcomes;
}

size_t CountOf(const ir::Function& function, ir::Op op) {
  size_t count = 0;
  ir::ForEachInstruction(function, [&](const ir::Instruction& each) { count += each.op == op ? 1 : 0; });
  return count;
}

TEST(Passes, KeepResultsAndFaultsOfRandomModules) {
  for (uint32_t seed = 0; seed < 300; ++seed) {
    ir::Module module =
        testing::RandomModule(seed, {.functions = 1 + static_cast<int>(seed % 3), .blocks = 12});
    const std::vector<testing::Outcome> expected = Outcomes(module);
    std::vector<Step> steps;
    for (uint32_t choices = seed * 2654435761U; steps.size() < 6; choices /= 5) {
      steps.push_back(AllSteps()[choices % 5 % AllSteps().size()]);
    }
    ASSERT_TRUE(RunSteps(steps, module, [&](const Step& step, const ir::Module& result) {
      ASSERT_THAT(ir::Validate(result), IsEmpty()) << step.name << ", seed " << seed;
      ASSERT_EQ(Outcomes(result), expected) << step.name << ", seed " << seed;
    }));
  }
}

TEST(Simplify, SettlesALongChainOfConstantBranches) {
  constexpr int kLinks = 3000;
  std::string text = "memory @out global int\nfunc @run() {\njump j0(0)\n";
  for (int i = 0; i < kLinks; ++i) {
    text += Format(
        "j{0}(%x{0}: i32):\n%c{0} = eq %x{0}, {0}\n%y{0} = add %x{0}, 1\nbranch %c{0}, j{1}(%y{0}), e{0}\n"
        "e{0}:\nstore @out, 0, {0}\njump j{1}(0)\n",
        i, i + 1);
  }
  ir::Module module =
      testing::ValidModule(text + Format("j{}(%last: i32):\nstore @out, 0, %last\nreturn\n}}", kLinks));
  Simplify(module);
  EXPECT_THAT(ir::Print(module), HasSubstr(Format("{{\n  store @out, 0, {}\n  return\n}}", kLinks)));
}

/// Each of `depth` functions calls the next twice.
ir::Module CallTree(int depth, std::string_view leaf) {
  std::string text = "memory @out global int\nlocation !0 \"K\" \"f\" \"K.java\" 5\n";
  for (int i = 0; i < depth; ++i)
    text += Format("func @f{0}() {{\ncall @f{1} at !0\ncall @f{1} at !0\nreturn\n}}\n", i, i + 1);
  return testing::ValidModule(text + Format("func @f{}() {{\n{}\nreturn\n}}", depth, leaf));
}

TEST(InlineCalls, FlattensASmallKernel) {
  ir::Module module = CallTree(8, "store @out, 0, 1");
  ASSERT_TRUE(InlineCalls(module));
  EXPECT_EQ(module.functions.size(), 1);
  EXPECT_EQ(CountOf(module.functions[ir::kKernelFunction], ir::Op::kStore), 256);
}

TEST(InlineCalls, GrowsInProportionWhenTheKernelIsLarge) {
  constexpr size_t kDepth = 2000;
  ir::Module module = CallTree(kDepth, "store @out, 0, 1");
  ASSERT_TRUE(InlineCalls(module));
  size_t calls = 0;
  for (const ir::Function& function : module.functions) calls += CountOf(function, ir::Op::kCall);
  EXPECT_LT(module.functions.size(), kDepth);
  EXPECT_LT(calls, 8 * kDepth);
}

TEST(InlineCalls, BringsEveryBarrierIntoTheKernelFunction) {
  ir::Module module = CallTree(13, "barrier 1");
  ASSERT_TRUE(InlineCalls(module));
  EXPECT_EQ(module.functions.size(), 1);
  EXPECT_EQ(CountOf(module.functions[ir::kKernelFunction], ir::Op::kBarrier), 8192);
}

TEST(InlineCalls, RefusesPastItsLimitAndChangesNothing) {
  ir::Module module = CallTree(100, "barrier 1");
  const std::string before = ir::Print(module);
  const Result<> result = InlineCalls(module);
  ASSERT_FALSE(result);
  EXPECT_EQ(result.errors()[0].code, codes::kTooLarge);
  EXPECT_THAT(result.errors()[0].cause, HasSubstr("reaches a barrier"));
  EXPECT_EQ(result.errors()[0].path.at(0).line, 5);
  EXPECT_EQ(ir::Print(module), before);
}

}  // namespace
}  // namespace kernlift::passes
