#include "native/runtime/compile/ptx_loads.h"

#include <gtest/gtest.h>

namespace kernlift::runtime {
namespace {

/// The kernel has a buffer that it writes in `%rd1`, and one that it only reads in `%rd2`.
bool IsFlawed(const std::string& code, const std::string& other_functions = "") {
  const Source source{.entry = "k", .parameters = {{.is_written = true}, {.index = 1}}};
  return LoadsWrittenAsReadOnly(
      other_functions +
          ".entry k(.param .u64 k_param_0, .param .u64 k_param_1)\n{\n.reg .b64 %rd<9>;\n"
          "ld.param.u64 %rd1, [k_param_0];\nld.param.u64 %rd2, [k_param_1];\n" +
          code + "\nret;\n}\n",
      source);
}

TEST(PtxLoads, FindsAnAddressThatIsChosenBySelectOrBranch) {
  EXPECT_TRUE(IsFlawed(
      "selp.b64 %rd3, %rd2, %rd1, %p1;\nadd.s64 %rd4, %rd5, %rd3;\nld.global.nc.u32 %r1, [%rd4+4];"));
  EXPECT_TRUE(
      IsFlawed("mov.u64 %rd3, %rd2;\n$L1:\nld.global.nc.v2.u32 {%r1, %r2}, [%rd3];\n"
               "add.s64 %rd3, %rd1, 8;\n@%p1 bra $L1;"));
}

TEST(PtxLoads, LeavesAPlainLoadOfEitherBuffer) {
  EXPECT_FALSE(
      IsFlawed("selp.b64 %rd3, %rd2, %rd1, %p1;\nld.global.u32 %r1, [%rd3];\nld.global.nc.u32 %r2, [%rd2];"));
}

TEST(PtxLoads, TakesNoIndexThatComesFromTheWrittenBufferForItsAddress) {
  EXPECT_FALSE(
      IsFlawed("ld.global.u64 %rd3, [%rd1];\nadd.s64 %rd4, %rd2, %rd3;\nld.global.nc.u32 %r1, [%rd4];"));
}

TEST(PtxLoads, KeepsTheRegistersOfFunctionsApart) {
  EXPECT_FALSE(IsFlawed("", ".func f()\n{\n.reg .b64 %rd<2>;\nld.global.nc.u32 %r1, [%rd1];\nret;\n}\n"));
}

}  // namespace
}  // namespace kernlift::runtime
