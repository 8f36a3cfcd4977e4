// Products of half floats on tensor cores. A device that has none runs the same source, with the instructions
// replaced by what the PTX manual says of them.

#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <regex>

#include "tests/translator/kernels/sketch.h"
#include "tests/translator/schedule/harness.h"
#include "translator/ir/validator.h"

namespace kernlift::testing {
namespace {

constexpr Options kReordering{.fast_math = true, .reorder = true};

// Successive calls take turns at two places for their fragments, so that one barrier each is enough.
constexpr std::string_view kEmulation = R"(
#define kl_ldmatrix(row) load(row, false, fragments[__COUNTER__ % 2][get_local_id(1)])
#define kl_ldmatrix_trans(row) load(row, true, fragments[__COUNTER__ % 2][get_local_id(1)])
#define kl_mma(a, b, c) emulate(a, b, c, fragments[__COUNTER__ % 2][get_local_id(1)])
float element(local const int* words, int lane, int word, int k) {
  const ushort bits = words[6 * (lane + k % 8 / 2) + word] >> (16 * (k % 2));
  return vload_half(0, (const half*)&bits);
}
__attribute__((noinline)) float4 multiply(local const int* words, int lane) {
  float sums[4] = {0};
  for (int step = 0; step < 64; ++step) {
    const int i = step / 16, k = step % 16, row = lane / 4 + 8 * (i / 2), column = 2 * (lane % 4) + i % 2;
    sums[i] += element(words, 4 * (row % 8), row / 8 + 2 * (k / 8), k) * element(words, 4 * column, 4 + k / 8, k);
  }
  return vload4(0, sums);
}
__attribute__((noinline)) int4 gather(local const ushort* rows, int lane, bool transposes) {
  ushort halves[8];
  for (int i = 0; i < 8; ++i) {
    const int row = lane / 4, column = 2 * (lane % 4) + i % 2;
    halves[i] = rows[64 * (i / 2) + (transposes ? 8 * column + row : 8 * row + column)];
  }
  return as_int4(vload8(0, halves));
}
int4 load(local const int* row, bool transposes, local int* words) {
  vstore4((size_t)row % 16 == 0 ? vload4(0, row) : -1, get_local_id(0), words);
  barrier(CLK_LOCAL_MEM_FENCE);
  return gather((local const ushort*)words, get_local_id(0), transposes);
}
float4 emulate(int4 a, int2 b, float4 c, local int* words) {
  vstore4(a, 0, words + 6 * get_local_id(0));
  vstore2(b, 0, words + 6 * get_local_id(0) + 4);
  barrier(CLK_LOCAL_MEM_FENCE);
  return c + multiply(words, get_local_id(0));
})";

Target WithTensorCores(uint32_t compute_units = 1) {
  Target gpu = Gpu(compute_units);
  gpu.has_ampere_ptx = true;
  return gpu;
}

Source Emulated(Source source) {
  std::string& text = source.text;
  const size_t start = text.find("int4 kl_ldmatrix");
  text.replace(start, text.find("\n}", text.find("float4 kl_mma(")) + 2 - start, kEmulation);
  text.insert(text.find("{\n", text.find("kernel ", start)) + 2, "  local int fragments[2][4][192];\n");
  // Each copy of a barrier makes the build slower.
  text = std::regex_replace(text, std::regex("#pragma unroll [0-9]+"), "#pragma unroll 1");
  return source;
}

struct HalfProduct {
  int32_t rows = 70;
  int32_t depth = 45;
  int32_t columns = 133;
  bool transposes_left = false;
  bool transposes_right = false;
  bool is_causal = false;
  bool is_in_place = false;
  Primitive element = Primitive::kShort;
  ir::Op combine = ir::Op::kAdd;
};

// Whole numbers from -8 to 8 times 1/4, whose sums are exact in any order. Infinities follow them.
std::vector<int32_t> Halves(int32_t count, int32_t seed) {
  constexpr auto kQuarters =
      std::to_array({0, 0x3400, 0x3800, 0x3A00, 0x3C00, 0x3D00, 0x3E00, 0x3F00, 0x4000});
  std::vector<int32_t> halves(count + 64, 0x7C00);
  for (int32_t i = 0; i < count; ++i) {
    const int32_t mixed = (i % 1009 * (i % 997) + seed * i) % 17;
    halves[i] = mixed > 8 ? kQuarters.at(mixed - 8) - 0x8000 : kQuarters.at(mixed);
  }
  return halves;
}

Trial TrialOf(const HalfProduct& shape) {
  Sketch k({shape.rows, shape.columns});
  const auto a = k.Array("a", shape.element, shape.rows * shape.depth + 64);
  const auto b = k.Array("b", shape.element, shape.columns * shape.depth + 64);
  const auto c = k.Array("c", Primitive::kFloat, shape.rows * shape.columns + 5);
  const Expr rows = k.Scalar(shape.rows);
  const Expr depth = k.Scalar(shape.depth);
  const Expr columns = k.Scalar(shape.columns);
  if (shape.is_causal) k.ReturnIf(k.Id(0) < k.Id(1));
  const Expr own = k.Id(0) * columns + k.Id(1);
  const auto term = [&](Expr t) {
    const auto half = [&](ir::MemoryId array, Expr index) {
      return k.Make(ir::Op::kFromHalf, ir::kF32, {k.Load(array, index)});
    };
    const Expr left = half(a, shape.transposes_left ? t * rows + k.Id(0) : k.Id(0) * depth + t);
    return left * half(b, shape.transposes_right ? k.Id(1) * depth + t : t * columns + k.Id(1));
  };
  const Expr first = k.Convert(k.Id(1), ir::kF32);
  if (shape.is_in_place) {
    k.Store(c, own, first);
    k.Repeat({.end = depth}, [&](Expr t) { k.Store(c, own, term(t) + k.Load(c, own)); });
  } else {
    const Exprs sum = k.For({.end = depth}, {first}, [&](Expr t, const Exprs& state) {
      return Exprs{Apply(shape.combine, state[0], term(t))};
    });
    k.Store(c, own, sum[0] + k.Convert(k.Id(0), ir::kF32));
  }
  return {k.Finish(),
          k.facts,
          {{a, Halves(shape.rows * shape.depth, 3)}, {b, Halves(shape.columns * shape.depth, 5)}}};
}

void ExpectSameOnTensorCores(const HalfProduct& shape, const std::string& tile, bool has_pieces) {
  const Trial trial = TrialOf(shape);
  const Target gpu = WithTensorCores();
  const std::vector<schedule::Candidate> offers = trial.Choose(gpu, kReordering).candidates;
  const auto offer =
      std::ranges::find(offers, "tile of " + tile + " items on tensor cores", &schedule::Candidate::Name);
  ASSERT_NE(offer, offers.end()) << trial.Explain(gpu, kReordering);
  const LaunchPlan plan = trial.Choose(gpu, kReordering, offer - offers.begin()).plan;
  ir::RequireValid(trial.Apply(plan), "the schedule");
  const Source source = *trial.program().Generate(plan, gpu, kReordering);
  EXPECT_EQ(source.text.find("(global const int4*)") != std::string::npos, has_pieces);
  Rig rig(trial.program(), trial.facts, trial.ints);
  rig.Launch(plan,
             [&](const LaunchPlan&) { return Rig::Limits().has_ampere_ptx ? source : Emulated(source); });
  EXPECT_TRUE(rig.Read().buffers == trial.RunPlain().buffers) << plan.schedule;
}

TEST(TensorCores, MultiplyAtOddSizes) { ExpectSameOnTensorCores({}, "64 x 64", false); }

TEST(TensorCores, TakeEitherLayoutOfBothOperandsAndAGuard) {
  ExpectSameOnTensorCores({.transposes_left = true, .transposes_right = true, .is_causal = true}, "64 x 64",
                          false);
}

TEST(TensorCores, AddToAnElementInPlace) {
  ExpectSameOnTensorCores({.depth = 64, .is_in_place = true}, "64 x 64", true);
}

TEST(TensorCores, LoadAlignedOperandsInPieces) {
  ExpectSameOnTensorCores({72, 88, 136}, "128 x 64", true);
  ExpectSameOnTensorCores({72, 88, 136, true, true}, "64 x 64", true);
}

TEST(TensorCores, TakeHalvesFromInts) {
  ExpectSameOnTensorCores({.rows = 72, .depth = 40, .columns = 24, .element = Primitive::kInt}, "64 x 64",
                          false);
}

TEST(TensorCores, NeedTheDeviceTheUsersConsentAndASum) {
  const auto uses = [](const HalfProduct& shape, const Target& device, const Options& options) {
    return HasStep(TrialOf(shape).Plan(device, options), "tile", "tensor");
  };
  HalfProduct large{1024, 1024, 1024};
  EXPECT_TRUE(uses(large, WithTensorCores(132), kReordering));
  EXPECT_FALSE(uses(large, Gpu(132), kReordering));
  EXPECT_FALSE(uses(large, WithTensorCores(132), {.fast_math = true}));
  large.combine = ir::Op::kMax;
  EXPECT_FALSE(uses(large, WithTensorCores(132), kReordering));
}

}  // namespace
}  // namespace kernlift::testing
