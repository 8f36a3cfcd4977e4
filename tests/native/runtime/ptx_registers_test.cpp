#include "native/runtime/compile/ptx_registers.h"

#include <gtest/gtest.h>

#include "native/runtime/compile/ptx_repair.h"

namespace kernlift::runtime {
namespace {

std::string Function(const std::string& name, const std::string& code) {
  return "// A comment; with %r9\n.entry " + name + "(.param .u32 n)\n{\n\t.reg .pred %p<3>;\n" +
         "\t.reg .b32 %r<9>;\n\t.reg .f64 %fd<2>;" + code + "\n\tret;\n}\n";
}

void ExpectZeroed(const std::string& code, const std::string& moves) {
  EXPECT_EQ(ZeroUndefinedRegisters(Function("k", code)), Function("k", moves + code));
}

std::string Branch() { return "\nmov.u32 %r1, %tid.x;\nsetp.eq.s32 %p1, %r1, 0;\n@%p1 bra $L1;\n"; }

TEST(PtxRegisters, ZeroesWhatOnlyOnePathWrites) {
  const std::string code = Branch() + "and.b32 %r2, %r1, 3;\n$L1:\nmov.u32 %r3, %r2;";
  ExpectZeroed(code, "\n\tmov.b32 %r2, 0;");
  EXPECT_EQ(RepairPtx(Function("k", code)), Function("k", "\n\tmov.b32 %r2, 0;" + code));
}

TEST(PtxRegisters, LeavesWhatEveryPathWrites) {
  const std::string code =
      Branch() + "mov.u32 %r2, 1;\nbra.uni $L2;\n$L1:\nmov.u32 %r2, 2;\n$L2:\nst.global.u32 [%r1], %r2;";
  EXPECT_EQ(RepairPtx(Function("k", code)), std::nullopt);
}

TEST(PtxRegisters, EndsAPathAtAReturn) {
  ExpectZeroed(Branch() + "mov.u32 %r2, 1;\nbra.uni $L2;\n$L1:\nret;\n$L2:\nmov.u32 %r3, %r2;", "");
}

TEST(PtxRegisters, ZeroesBeforeALoopThatStartsTheFunction) {
  ExpectZeroed("\n$L1:\nadd.s32 %r1, %r1, 1;\n@!%p2 bra $L1;", "\n\tmov.pred %p2, 0;\n\tmov.b32 %r1, 0;");
}

TEST(PtxRegisters, TakesNeitherAStoreNorAGuardedMoveForAWrite) {
  ExpectZeroed("\nst.shared::cta.f64 [%r4+8], %fd1;", "\n\tmov.b64 %fd1, 0;\n\tmov.b32 %r4, 0;");
  ExpectZeroed(Branch() + "$L1:\n@%p1 mov.u32 %r2, 1;\nmov.u32 %r3, %r2;", "\n\tmov.b32 %r2, 0;");
}

TEST(PtxRegisters, SeesEachResultOfAVectorLoad) {
  ExpectZeroed("\nld.global.v2.u32 {%r1, %r2}, [n];\nst.global.v2.u32 [n], {%r2, %r3};",
               "\n\tmov.b32 %r3, 0;");
}

TEST(PtxRegisters, SeesAWriteAfterANoteOfTheSourceLine) {
  ExpectZeroed("\n.loc\t1 7 3\nmov.u32 %r1, 1;\nmov.u32 %r2, %r1;", "");
}

TEST(PtxRegisters, FollowsAJumpTable) {
  ExpectZeroed(
      "\nmov.u32 %r1, 0;\n$T: .branchtargets $L1, $L2;\nbrx.idx %r1, $T;\n"
      "$L1:\nmov.u32 %r2, 1;\n$L2:\nmov.u32 %r3, %r2;",
      "\n\tmov.b32 %r2, 0;");
}

TEST(PtxRegisters, LeavesTheRegistersOfInlineAssemblyAlone) {
  ExpectZeroed("\nmov.u32 %r1, 0;\n{ .reg .b32 %t<2>; mov.u32 %r2, %t1; }\nmov.u32 %r3, %r2;", "");
}

TEST(PtxRegisters, TakesEachFunctionByItself) {
  const std::string writes = Function("a", "\nmov.u32 %r2, 1;");
  const std::string reads = "\nmov.u32 %r3, %r2;";
  EXPECT_EQ(ZeroUndefinedRegisters(writes + Function("b", reads) + writes),
            writes + Function("b", "\n\tmov.b32 %r2, 0;" + reads) + writes);
}

TEST(PtxRegisters, CopesWithTextThatIsCutShort) {
  const std::string whole = Function("k", Branch() + "$L1:\nld.global.v2.u32 {%r2, %r3}, [%r1];");
  for (size_t length = 0; length < whole.size(); ++length)
    EXPECT_GE(ZeroUndefinedRegisters(whole.substr(0, length)).size(), length);
}

}  // namespace
}  // namespace kernlift::runtime
