#include "translator/emit/helpers.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "translator/emit/atomics.h"
#include "translator/emit/pieces.h"
#include "translator/emit/rounding.h"
#include "translator/emit/sine.h"
#include "translator/ir/op_table.h"
#include "translator/support/format.h"

namespace kernlift::emit {
namespace {

struct Recipe {
  std::string_view name;
  std::string_view body;
};

// For vectors. PoCL 3.1 gets the small lanes wrong when another lane needs its long argument reduction, so
// the two kinds never meet. `$N` is the function.
constexpr std::string_view kPeriodic = R"(  const $I is_small = fabs(a) < ($T)(125);
  const $T of_small = $N(is_small ? a : ($T)(0));
  if (all(is_small)) return of_small;
  return is_small ? of_small : $N(is_small ? ($T)(125) : a);)";

// For a CPU's vectors, on which a driver's own takes several times as long. `SineStatements` come first.
constexpr std::string_view kOwnSine = R"(  const $I is_near = fabs(a) < ($T)($S);
  if (!kl_any_int$L(convert_int$L(~is_near))) return sine;
  return is_near ? sine : $N(is_near ? ($T)($S) : a);)";

// For floats, lane by lane. Only NVIDIA's own driver takes PTX in the source.
constexpr std::string_view kPtxExtreme = R"(#ifdef __NV_CL_C_VERSION
  union { $T all; float lanes[sizeof a / 4]; } left = {a}, right = {b};
  #pragma unroll
  for (int i = 0; i < sizeof a / 4; ++i) {
    asm("$N.NaN.f32 %0, %0, %1;" : "+f"(left.lanes[i]) : "f"(right.lanes[i]));
  }
  return left.all;
#else
  return kl_$N_$T(a, b);
#endif)";

// In the order of `Helper`. Each serves scalars and vectors alike, so both arms of a conditional must be
// harmless. The operands are `a` and `b`; `$T` is their type, `$I` the integers of that shape, `$R` the
// result's type, `$L` the lanes, and `$E` the first power of two past which `$T` skips integers.
// `$F` calls the driver's function of the same name.
constexpr auto kRecipes = std::to_array<Recipe>({
    {"div", R"(  const $T quotient = a / (((b == ($T)(0)) | (b == ($T)(-1))) ? ($T)(1) : b);
  return b == ($T)(-1) ? as_$T(-as_u$T(a)) : quotient;)"},
    {"rem", "  return a % (((b == ($T)(0)) | (b == ($T)(-1))) ? ($T)(1) : b);"},
    // A GPU divides magnitudes anyway, and those need no guard against -1. A conditional would become an
    // intrinsic that Oclgrind lacks.
    {"gpu_div", R"(  const u$T divisor = max(min(as_u$T(b), -as_u$T(b)), (u$T)(1));
  const u$T quotient = min(as_u$T(a), -as_u$T(a)) / divisor;
  return as_$T((a ^ b) < ($T)(0) ? -quotient : quotient);)"},
    {"gpu_rem", R"(  const u$T divisor = max(min(as_u$T(b), -as_u$T(b)), (u$T)(1));
  const u$T rest = min(as_u$T(a), -as_u$T(a)) % divisor;
  return as_$T(a < ($T)(0) ? -rest : rest);)"},
    // A CPU divides vectors of doubles, but not of ints. No quotient of ints rounds to the next integer.
    {"cpu_div", R"(  const $T divisor = ((b == ($T)(0)) | (b == ($T)(-1))) ? ($T)(1) : b;
  const $T quotient = convert_$T(convert_double$L(a) / convert_double$L(divisor));
  return b == ($T)(-1) ? as_$T(-as_u$T(a)) : quotient;)"},
    {"cpu_rem", R"(  const $T divisor = ((b == ($T)(0)) | (b == ($T)(-1))) ? ($T)(1) : b;
  return a - divisor * convert_$T(convert_double$L(a) / convert_double$L(divisor));)"},
    // For one divisor in all lanes. The reciprocal is too large by more than its rounding, and by too little
    // to lift a quotient to the next integer.
    {"cpu_div_all", R"(  const int divisor = b.s0 == 0 || b.s0 == -1 ? 1 : b.s0;
  const $T quotient = convert_$T(convert_double$L(a) * (0x1.000000001p0 / divisor));
  return b.s0 == -1 ? as_$T(-as_u$T(a)) : quotient;)"},
    {"cpu_rem_all", R"(  const int divisor = b.s0 == 0 || b.s0 == -1 ? 1 : b.s0;
  return a - divisor * convert_$T(convert_double$L(a) * (0x1.000000001p0 / divisor));)"},
    {"abs", "  return a < ($T)(0) ? as_$T(-as_u$T(a)) : a;"},
    {"min", "  return a == b ? as_$T(as_$I(a) | as_$I(b)) : ((a < b) | (a != a)) ? a : b;"},
    {"max", "  return a == b ? as_$T(as_$I(a) & as_$I(b)) : ((a > b) | (a != a)) ? a : b;"},
    // A CPU has one instruction for each pick. The two differ only for a NaN and for zeros: their bits
    // together are a NaN if one is, and have the sign if one has.
    {"cpu_min", "  return as_$T(as_$I(a < b ? a : b) | as_$I(b < a ? b : a));"},
    {"cpu_max", "  return -as_$T(as_$I(-(a > b ? a : b)) | as_$I(-(b > a ? b : a)));"},
    {"ptx_min", kPtxExtreme},
    {"ptx_max", kPtxExtreme},
    // NVIDIA's saturating conversions do not all turn NaN into zero.
    {"to_int", "  return convert_$R_sat(a != a ? ($T)(0) : a);"},
    {"to_long", "  return convert_$R_sat(a != a ? ($T)(0) : a);"},
    // Its instruction from one float to an int does. Only NVIDIA's own driver takes PTX in the source.
    {"ptx_to_int", R"(#ifdef __NV_CL_C_VERSION
  int whole;
  asm("cvt.rzi.s32.f32 %0, %1;" : "=r"(whole) : "f"(a));
  return whole;
#else
  return convert_int_sat(a != a ? 0.0f : a);
#endif)"},
    // NVIDIA's driver 580 can widen an int as if the sum that made it had not wrapped around, although that
    // sum is unsigned. Its optimiser cannot see into PTX.
    {"ptx_widen", R"(#ifdef __NV_CL_C_VERSION
  long wide;
  asm("cvt.s64.s32 %0, %1;" : "=l"(wide) : "r"(a));
  return wide;
#else
  return a;
#endif)"},
    // Driver 580 frees memory twice, which ends the process, if it finds a chain of long divisions unused in
    // its last passes. This uses the longs, and its assembler still drops what nothing else needs.
    {"ptx_keep", R"(#ifdef __NV_CL_C_VERSION
  union { $T all; long lanes[sizeof a / 8]; } kept = {a};
  #pragma unroll
  for (int i = 0; i < sizeof a / 8; ++i) asm volatile("" : : "l"(kept.lanes[i]));
#endif
  return a;)"},
    // From floats. A NaN fails the first test.
    {"cpu_to_int",
     R"(  const $R low = convert_$R(a < ($T)(0x1p31f) ? (a > ($T)(-0x1p31f) ? a : ($T)(-0x1p31f)) : ($T)(0));
  return a >= ($T)(0x1p31f) ? ($R)(INT_MAX) : low;)"},
    // For a CPU's scalars, which are nearly always in range.
    {"cpu_one_to_int", R"(  if (__builtin_expect(fabs(a) < 0x1p31f, 1)) return (int)a;
  return a != a ? 0 : a < 0 ? INT_MIN : INT_MAX;)"},
    {"cpu_one_to_long", R"(  if (__builtin_expect(fabs(a) < 0x1p63f, 1)) return (long)a;
  return a != a ? 0 : a < 0 ? LONG_MIN : LONG_MAX;)"},
    // Every device loads and stores halves, with or without `cl_khr_fp16`, but each has its own idea of a
    // NaN.
    {"from_half", R"(  const short$L bits = convert_short$L(a);
  const $R nan = as_$R((a & ($T)(0x8000)) << 16 | (a & ($T)(0x3ff)) << 13 | ($T)(0x7f800000));
  return (a & ($T)(0x7fff)) > ($T)(0x7c00) ? nan : vload_half$L(0, (const half*)&bits);)"},
    {"from_half_any_nan", R"(  const short$L bits = convert_short$L(a);
  return vload_half$L(0, (const half*)&bits);)"},
    {"to_half", R"(  short$L rounded;
  vstore_half$L_rte(a, 0, (half*)&rounded);
  const $R bits = as_$R(a);
  const $R payload = (bits >> 13 & ($R)(0x3ff)) | (bits >> 4 & ($R)(0x1ff)) | (bits & ($R)(0xf));
  return a != a ? (bits >> 16 & ($R)(-0x8000)) | ($R)(0x7c00) | payload : convert_$R(rounded);)"},
    // From half of `$E` on every number is an integer, so the addition does the rounding.
    {"cpu_rint", R"(  const $T whole = ($T)($E) / ($T)(2);
  return fabs(a) < whole ? copysign(fabs(a) + whole - whole, a) : a;)"},
    // Java's power of two integers is exact where it fits, and has no answer for 1 to a power that is not
    // finite.
    {"pow", R"(  const $I is_small = (b == floor(b)) & (b >= ($T)(0)) & (b < ($T)(64));
  const $I exponent = convert_$I(is_small ? b : ($T)(0));
  $T product = ($T)(1), square = a;
  #pragma unroll
  for (int bit = 1; bit < 64; bit *= 2) {
    product = (exponent & ($I)(bit)) != ($I)(0) ? product * square : product;
    square *= square;
  }
  const $I is_exact = (is_small & (a == floor(a)) & (fabs(product) <= ($T)($E))) | (b == ($T)(1)) | (b == ($T)(2));
  const $I is_undefined = (fabs(a) == ($T)(1)) & !(fabs(b) < ($T)(INFINITY));
  return is_exact ? product : is_undefined ? ($T)(NAN) : $F;)"},
    {"sin", kPeriodic},
    {"cos", kPeriodic},
    {"tan", kPeriodic},
    {"cpu_sin", kOwnSine},
    {"cpu_cos", kOwnSine},
    {"normal_bits", kNormalBitsBody},
    {"rounded_div", kRoundedDivisionBody},
    {"rounded_sqrt", kRoundedRootBody},
});

// With AVX-512, PoCL 3.1's `pow`, `fmod` and `remainder` of eight doubles go wrong beyond a float's range,
// and may never end. Those of four are right.
bool GoesByFours(ir::Type type) { return type.kind == ir::Kind::kF64 && type.lanes > 4; }

/// A call of one of those functions on `a` and `b`.
std::string CallOnOperands(std::string_view function, ir::Type type) {
  if (!GoesByFours(type)) return Format("{}(a, b)", function);
  std::string parts;
  for (size_t lane = 0; lane < type.lanes; lane += 4) {
    parts += Format("{0}{1}(a.s{2}, b.s{2})", lane == 0 ? "" : ", ", function,
                    std::string_view("0123456789abcdef").substr(lane, 4));
  }
  return Format("({})({})", TypeName(type), parts);
}

std::string Expand(std::string_view body, ir::Type operand, ir::Type result, std::string_view name = "") {
  std::string text;
  for (size_t i = 0; i < body.size(); ++i) {
    if (body[i] != '$') {
      text += body[i];
      continue;
    }
    switch (body[++i]) {
      case 'T': text += TypeName(operand); break;
      case 'I': text += TypeName(IntegerLike(operand)); break;
      case 'R': text += TypeName(result); break;
      case 'L': text += LanesOf(operand); break;
      case 'S': text += kSineReach; break;
      case 'N': text += name; break;
      case 'F': text += CallOnOperands(name, operand); break;
      case 'E': text += operand.kind == ir::Kind::kF32 ? "0x1p24f" : "0x1p53"; break;
      default: KL_UNREACHABLE();
    }
  }
  return text;
}

}  // namespace

Expression Helpers::Apply(Helper helper, const std::vector<Expression>& operands, ir::Type result) {
  const Recipe& recipe = kRecipes.at(Index(helper));
  const ir::Type type = operands[0].type;
  const std::string name = Format("kl_{}_{}", recipe.name, TypeName(type));
  if (!functions_.contains(name)) {
    if (recipe.body == kPtxExtreme)
      Apply(helper == Helper::kPtxMin ? Helper::kMin : Helper::kMax, operands, result);
    if (helper == Helper::kRoundedDiv || helper == Helper::kRoundedSqrt)
      Apply(Helper::kNormalBits, {operands[0]}, IntegerLike(type));
    std::string body(recipe.body);
    if (recipe.body == kOwnSine) {
      AnyLane({"", {ir::Kind::kBool, type.lanes}});
      body.insert(0, SineStatements(type, helper == Helper::kCpuCos ? 1 : 0));
    }
    const std::string_view parameters = operands.size() == 1 ? "$T a" : "$T a, $T b";
    functions_[name] = Expand(Format("$R {}({}) {{\n{}\n}}", name, parameters, body), type, result,
                              recipe.name.substr(recipe.name.find('_') + 1));
  }
  return Call(name, operands, result);
}

Expression Helpers::CallWithCare(std::string_view function, const std::vector<Expression>& operands) {
  const ir::Type type = operands[0].type;
  if (!GoesByFours(type)) return Call(function, operands, type);
  const std::string name = Format("kl_split_{}_{}", function, TypeName(type));
  functions_[name] = Expand(Format("$T {}($T a, $T b) {{\n  return $F;\n}}", name), type, type, function);
  return Call(name, operands, type);
}

// PoCL's `any` may branch on one lane after the other.
Expression Helpers::AnyLane(const Expression& mask) {
  const std::string name = "kl_any_" + TypeName(mask.type);
  std::string body;
  uint32_t longs = mask.type.lanes / 2;
  std::string bits = Format("as_long{}(a)", LanesOf({ir::Kind::kI64, static_cast<uint8_t>(longs)}));
  for (longs /= 2; longs > 0; longs /= 2) {
    body += Format("  const {0} bits{1} = {2}.lo | {2}.hi;\n",
                   TypeName({ir::Kind::kI64, static_cast<uint8_t>(longs)}), longs, bits);
    bits = Format("bits{}", longs);
  }
  functions_[name] =
      Format("bool {}({} a) {{\n{}  return {} != 0;\n}}", name, TypeName(mask.type), body, bits);
  return Call(name, {mask}, ir::kBool);
}

Expression Helpers::Update(ir::AtomicOp atomic, const ir::Memory& memory,
                           const std::vector<Expression>& operands, bool has_ptx) {
  const Expression& value = operands.back();
  if (value.type != IntegerLike(value.type) && atomic != ir::AtomicOp::kAdd)
    Apply(atomic == ir::AtomicOp::kMin ? Helper::kMin : Helper::kMax, {value, value}, value.type);
  const AtomicFunction function{atomic, memory.space, ir::TypeOf(memory.element), value.type};
  functions_[NameOf(function)] = Define(function, has_ptx);
  return Call(NameOf(function), operands, value.type);
}

// OpenCL 1.2 promises the order only within a group, and NVIDIA's driver may give no more.
std::string Helpers::Fence(bool follows_load) {
  constexpr std::string_view kDefinition = R"(void {}(void) {{
#ifdef __NV_CL_C_VERSION
  __asm__ volatile("membar.gl;" ::: "memory");
#elif defined(__clang__) && (defined(__AMDGCN__) || defined(__x86_64__) || defined(__aarch64__))
  {};
#else
  mem_fence(CLK_GLOBAL_MEM_FENCE);
#endif
}})";
  const std::string name = follows_load ? "kl_acquire" : "kl_fence";
  functions_[name] = Format(
      kDefinition, name, follows_load ? "__atomic_thread_fence(__ATOMIC_ACQUIRE)" : "__sync_synchronize()");
  return name + "();";
}

Expression Helpers::LoadFragments(const Expression& address, bool transposes) {
  constexpr std::string_view kDefinition = R"(int4 {}(local const int* row) {{
  int a, b, c, d;
  __asm__ volatile("ldmatrix.sync.aligned.m8n8.x4{}.shared.b16 {{%0, %1, %2, %3}}, [%4];"
      : "=r"(a), "=r"(b), "=r"(c), "=r"(d) : "r"((uint)(size_t)row) : "memory");
  return (int4)(a, b, c, d);
}})";
  const std::string name = transposes ? "kl_ldmatrix_trans" : "kl_ldmatrix";
  functions_[name] = Format(kDefinition, name, transposes ? ".trans" : "");
  return Call(name, {address}, {ir::Kind::kI32, 4});
}

Expression Helpers::MultiplyFragments(const std::vector<Expression>& operands) {
  functions_["kl_mma"] = R"(float4 kl_mma(int4 a, int2 b, float4 c) {
  float c0 = c.s0, c1 = c.s1, c2 = c.s2, c3 = c.s3;
  __asm__ volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32"
      " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+f"(c0), "+f"(c1), "+f"(c2), "+f"(c3)
      : "r"(a.s0), "r"(a.s1), "r"(a.s2), "r"(a.s3), "r"(b.s0), "r"(b.s1));
  return (float4)(c0, c1, c2, c3);
})";
  return Call("kl_mma", operands, operands[2].type);
}

std::string Helpers::Unaligned(const std::string& vector) {
  std::string name = "kl_unaligned_" + vector;
  functions_[name] =
      Format("typedef struct __attribute__((packed, may_alias)) {{ {} lanes; }} {};", vector, name);
  return name;
}

// Such stores are weakly ordered, but every lock drains them, and a driver takes one to end a launch.
std::string Helpers::Streaming(std::string_view element, uint32_t lanes) {
  static_assert(ir::Memory::kPieceBytes == 4 * sizeof(uint32_t));
  constexpr std::string_view kDefinition = R"(void {0}(global {1}* to, {1}{2} value) {{
#ifdef __x86_64__
  if (sizeof value % sizeof(uint4) == 0 && (size_t)to % sizeof(uint4) == 0) {{
    union {{ {1}{2} all; uint4 parts[(sizeof value + 15) / sizeof(uint4)]; }} bits = {{value}};
    #pragma unroll
    for (int i = 0; i < sizeof value / sizeof(uint4); ++i) {{
      __builtin_nontemporal_store(bits.parts[i], (global uint4*)to + i);
    }}
    return;
  }}
#endif
  ((global {3}*)to)->lanes = value;
}})";
  const std::string unaligned = Unaligned(Format("{}{}", element, lanes));
  std::string name = Format("kl_write_through_{}{}", element, lanes);
  functions_[name] = Format(kDefinition, name, element, lanes, unaligned);
  return name;
}

std::string Helpers::LoadingPieces(Primitive element, uint8_t lanes) {
  std::string name = Format("kl_load_{}{}", ElementName(element), lanes);
  functions_[name] = DefineLoadInPieces(name, element, lanes);
  return name;
}

std::string Helpers::StoringPieces(Primitive element, uint8_t lanes) {
  std::string name = Format("kl_store_{}{}", ElementName(element), lanes);
  functions_[name] = DefineStoreInPieces(name, element, lanes);
  return name;
}

std::vector<std::string> Helpers::Definitions() const {
  std::vector<std::string> definitions;
  definitions.reserve(functions_.size());
  for (const auto& [name, text] : functions_) definitions.push_back(text);
  return definitions;
}

}  // namespace kernlift::emit
