// Tiles that load their operands 16 bytes at a time, where a launch's numbers prove them to be aligned.

#include <gmock/gmock.h>

#include "tests/translator/kernels/sketch.h"
#include "tests/translator/schedule/harness.h"

namespace kernlift::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

// Of 70 rows and 76 columns, in matrices whose lines are `pitch` apart.
struct Window {
  int32_t depth = 37;
  int32_t pitch = 80;
  int32_t start = 4;
  int32_t length = 84 * 80;
  bool transposes = false;
  bool starts_at_row = false;
  Primitive element = Primitive::kFloat;
};

Trial ProductIn(const Window& window) {
  Sketch k({70, 76});
  const auto a = k.Array("a", window.element, window.length);
  const auto b = k.Array("b", window.element, window.length);
  const auto c = k.Array("c", window.element, 70 * 76);
  const Expr pitch = k.Scalar(window.pitch);
  const Expr start = k.Scalar(window.start);
  const auto element = [&](ir::MemoryId array, Expr line, Expr along, bool transposes) {
    return k.Load(array, start + (transposes ? along * pitch + line : line * pitch + along));
  };
  const Counting counting{window.starts_at_row ? k.Id(0) : 0, k.Scalar(window.depth)};
  const Exprs sum =
      k.For(counting, {k.Convert(0, ir::TypeOf(window.element))}, [&](Expr t, const Exprs& state) {
        const Expr left = element(a, k.Id(0), t, window.transposes);
        return Exprs{state[0] + left * element(b, t, k.Id(1), window.transposes)};
      });
  k.Store(c, k.Id(0) * 76 + k.Id(1), sum[0]);
  return {k.Finish(), k.facts};
}

size_t AlignedOperands(const Window& window, const Target& device = Nvidia()) {
  const std::string schedule = ProductIn(window).Plan(device).schedule;
  EXPECT_THAT(schedule, HasSubstr("\ntile "));
  size_t count = 0;
  for (size_t at = 0; (at = schedule.find(" aligned", at)) != std::string::npos; ++at) ++count;
  return count;
}

TEST(Pieces, NeedAlignedLinesThatEndWithinTheArray) {
  EXPECT_EQ(AlignedOperands({}), 2);
  EXPECT_EQ(AlignedOperands({}, Gpu(132)), 0);
  EXPECT_EQ(AlignedOperands({.pitch = 82}), 0);
  EXPECT_EQ(AlignedOperands({.pitch = 82, .element = Primitive::kDouble}), 2);
  EXPECT_EQ(AlignedOperands({.start = 2}), 0);
  // The left operand's last element is the array's, and starts a piece.
  EXPECT_EQ(AlignedOperands({.length = 4 + 69 * 80 + 37}), 1);
  EXPECT_EQ(AlignedOperands({.depth = 76, .starts_at_row = true}), 1);
}

TEST(Pieces, FillTilesOfRuns) {
  ExpectSameAs(ProductIn({}), "tile of 16 x 8 work items with 8 x 16 items each", Nvidia());
  ExpectSameAs(ProductIn({.transposes = true}), "tile of 16 x 8 work items with 4 x 4 items each", Nvidia());
}

TEST(Pieces, FillTilesOfSingleItems) {
  ExpectSameAs(ProductIn({}), "tile of 8 x 8 work items with 2 x 2 items each", Nvidia());
  ExpectSameAs(ProductIn({.transposes = true}), "tile of 8 x 8 work items with 1 x 1 items each", Nvidia());
  ExpectSameAs(ProductIn({.depth = 70}), "tile of 8 x 8 work items with 2 x 2 items each, fetched by 256",
               Nvidia());
}

TEST(Pieces, HoldDoublesAndServeRaggedLoops) {
  ExpectSameAs(ProductIn({.depth = 76, .starts_at_row = true, .element = Primitive::kDouble}),
               "tile of 16 x 8 work items with 4 x 2 items each", Nvidia());
}

TEST(Pieces, OnlyNvidiasDriverIsGivenANumberOfRegisters) {
  const Trial trial = Product({4096, 4096, 4096});
  const auto source = [&](const Target& device) {
    return *trial.program().Generate(trial.Plan(device), device, {});
  };
  EXPECT_THAT(source(Nvidia()).build_options, HasSubstr("-cl-nv-maxrregcount=255"));
  EXPECT_THAT(source(Nvidia()).text, Not(HasSubstr("reqd_work_group_size")));
  EXPECT_THAT(source(Gpu(132)).build_options, Not(HasSubstr("-cl-nv")));
}

}  // namespace
}  // namespace kernlift::testing
