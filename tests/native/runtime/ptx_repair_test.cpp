#include "native/runtime/compile/ptx_repair.h"

#include <gtest/gtest.h>

namespace kernlift::runtime {
namespace {

TEST(PtxRepair, RenamesTheUnsignedHalfOfAPair) {
  EXPECT_EQ(RepairPtx("setp.lt.s32 \t%p1, %r3, 2;\nsetp.lt.u32 \t%p2, %r3, 2;\nsetp.gt.u32 \t%p3, %r3, 2;"),
            "setp.lt.s32 \t%p1, %r3, 2;\nsetp.lo.u32 \t%p2, %r3, 2;\nsetp.gt.u32 \t%p3, %r3, 2;");
  EXPECT_EQ(RepairPtx("setp.ge.u32 %p1, %r3, %r4;\nmov.u32 %r5, %r3;\nsetp.ge.s32 %p2, %r5, %r4;"),
            "setp.hs.u32 %p1, %r3, %r4;\nmov.u32 %r5, %r3;\nsetp.ge.s32 %p2, %r5, %r4;");
}

TEST(PtxRepair, PairsComparisonsOfTheSameWidth) {
  EXPECT_EQ(RepairPtx("setp.lt.s64 %p1, %rd3, 2;\nsetp.lt.u64 %p2, %rd3, 2;\nsetp.lt.u32 %p3, %r3, 2;"),
            "setp.lt.s64 %p1, %rd3, 2;\nsetp.lo.u64 %p2, %rd3, 2;\nsetp.lt.u32 %p3, %r3, 2;");
  EXPECT_EQ(RepairPtx("setp.gt.s16 %p1, %rs1, 2;\nsetp.gt.u16 %p2, %rs1, 2;"),
            "setp.gt.s16 %p1, %rs1, 2;\nsetp.hi.u16 %p2, %rs1, 2;");
}

TEST(PtxRepair, AsksForNoSecondBuildWithoutAPair) {
  EXPECT_EQ(RepairPtx("setp.lt.s32 %p1, %r3, %r4;\nsetp.lt.u32 %p1, %r30, %r3;\nsetp.ge.u32 %p3, %r3, %r4;"),
            std::nullopt);
  EXPECT_EQ(RepairPtx("setp.lt.s32"), std::nullopt);
  EXPECT_EQ(RepairPtx(""), std::nullopt);
}

}  // namespace
}  // namespace kernlift::runtime
