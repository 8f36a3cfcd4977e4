// Translation of class files that javac does not write: old subroutines, broken links and damaged bytes.
#include <gmock/gmock.h>

#include <map>
#include <random>

#include "tests/translator/classfile/class_writer.h"
#include "translator/api/declared_host.h"
#include "translator/api/program.h"
#include "translator/classfile/class_file.h"
#include "translator/ir/walk.h"
#include "translator/lower/lower.h"
#include "translator/support/format.h"
#include "translator/types/codes.h"

namespace kernlift::classfile {
namespace {

using testing::HasSubstr;

constexpr uint8_t kInvokeStatic = 184;
constexpr uint8_t kReturn = 177;

DeclaredHost HostOf(const Bytes& kernel) {
  return {"K", [kernel](const std::string& name) -> std::optional<Bytes> {
            if (name == "java/lang/Object") return ClassWriter(name, "").Finish();
            if (name == "java/lang/Throwable") return ClassWriter(name, "java/lang/Object").Finish();
            if (name.ends_with("Exception")) return ClassWriter(name, "java/lang/Throwable").Finish();
            if (name == "K") return kernel;
            return std::nullopt;
          }};
}

Diagnostic RefusalOf(const Bytes& kernel) {
  DeclaredHost host = HostOf(kernel);
  return Translate(host).errors().at(0);
}

Diagnostic RefusalOfCall(const std::string& owner, const std::string& method) {
  ClassWriter writer("K", "java/lang/Object");
  writer.AddMethod(kPublic, "run", "()V",
                   Bytes{kInvokeStatic} + writer.Method(owner, method, "()V") + Bytes{kReturn});
  return RefusalOf(writer.Finish());
}

// x = 1; twice through a subroutine that does x += 20; then `new int[-x]`, whose exception shows x.
Bytes WithSubroutine() {
  ClassWriter writer("K", "java/lang/Object");
  writer.AddMethod(kPublic, "run", "()V",
                   {4, 60, 168, 0, 12, 168, 0, 9, 27, 116, 188, 10, 87, kReturn, 77, 132, 1, 20, 169, 2});
  return writer.Finish(45);
}

TEST(Translate, RunsEachCallOfAnOldSubroutine) {
  DeclaredHost host = HostOf(WithSubroutine());
  const Result<lower::Lowered> lowered = lower::Lower(host);
  ASSERT_TRUE(lowered);
  std::map<ir::ValueId, int64_t> constants;
  std::vector<int64_t> thrown;
  ir::ForEachInstruction(lowered->module.functions[ir::kKernelFunction],
                         [&](const ir::Instruction& instruction) {
                           if (instruction.op == ir::Op::kConstant)
                             constants[instruction.result()] = instruction.immediate;
                           if (instruction.op == ir::Op::kCheck)
                             thrown.push_back(constants.at(instruction.operands[1]));
                         });
  EXPECT_THAT(thrown, testing::ElementsAre(-41));
}

TEST(Translate, NamesAMissingClassOrMember) {
  const Diagnostic no_class = RefusalOfCall("a/Gone", "f");
  EXPECT_EQ(no_class.code, codes::kClassNotFound);
  EXPECT_THAT(ToString(no_class),
              HasSubstr("error[KL101]: the class file of a.Gone cannot be found\n  at K.run("));
  const Diagnostic no_member = RefusalOfCall("K", "gone");
  EXPECT_EQ(no_member.code, codes::kMemberNotFound);
  EXPECT_EQ(no_member.cause, "K has no method gone");
  EXPECT_THAT(RefusalOf(ClassWriter("K", "K").Finish()).cause, HasSubstr("K extends itself"));
}

TEST(Translate, RefusesCallsNestedPastTheLimit) {
  ClassWriter writer("K", "java/lang/Object");
  for (int depth = 0; depth < 300; ++depth) {
    const Bytes call =
        Bytes{kInvokeStatic} + writer.Method("K", Format("f{}", depth), "()V") + Bytes{kReturn};
    writer.AddMethod(depth == 0 ? kPublic : kStatic, depth == 0 ? "run" : Format("f{}", depth - 1), "()V",
                     call);
  }
  EXPECT_EQ(RefusalOf(writer.Finish()).code, codes::kTooLarge);
}

TEST(Translate, ReportsItsOwnMistakesWithoutCrashing) {
  DeclaredHost host("K", [](const std::string&) -> std::optional<Bytes> { throw InternalError("a rule"); });
  const Diagnostic error = Translate(host).errors().at(0);
  EXPECT_EQ(error.code, codes::kInternalError);
  EXPECT_THAT(error.remedy, HasSubstr("report"));
}

TEST(Translate, GivesAProgramOrAReasonForDamagedBytes) {
  const Bytes whole = WithSubroutine();
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the same damage on every run.
  int refused = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    Bytes damaged = whole;
    for (int n = 0; n <= trial % 3; ++n)
      damaged[damaged.size() - 1 - random() % (trial % 2 == 0 ? 28 : whole.size())] = random() % 203;
    DeclaredHost host = HostOf(damaged);
    const auto program = Translate(host);
    if (program) continue;
    ++refused;
    EXPECT_NE(program.errors()[0].code, codes::kInternalError) << trial << ": " << program.errors()[0].cause;
  }
  EXPECT_GT(refused, 1000);
}

}  // namespace
}  // namespace kernlift::classfile
